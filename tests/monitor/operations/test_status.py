import subprocess
from datetime import timedelta
from uuid import uuid4

import pytest
from celery import Celery
from django.db import connection
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from memory.lens.tasks import run_cycles
from monitor.lib.background import Queue
from monitor.operations.backlog import backlogs
from monitor.operations.models import Process
from monitor.operations.status import status
from tests.support import events as ev
from tests.support.programs import eventually, require
from tests.support.server import free_port


def scrape(caller):
    reply = Client(headers=caller.headers).get("/metrics")
    assert reply["Content-Type"].startswith("text/plain; version=0.0.4")
    families = text_string_to_metric_families(reply.content.decode())
    samples = (sample for family in families for sample in family.samples)
    return {(each.name, *each.labels.values()): each.value for each in samples}


def process(role, queues=(), silent=0, age=100):
    now = timezone.now()
    times = {"started_at": now - timedelta(seconds=age), "seen_at": now - timedelta(seconds=silent)}
    return Process.objects.create(id=uuid4(), role=role, pid=1, queues=list(queues), **times)


@pytest.fixture
def no_processes(project, db):
    """Hides those of the server that other tests share."""
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE operations_process, operations_job")  # Locked to the test's end.


def test_metrics_count_the_tokens_project_and_no_other(project, other_project, api, api_as):
    api.send(ev.usage(100, 7, model="gpt-4o"), *ev.LOOP, deliver=False)
    api_as("agent", other_project).send(ev.usage(5), *ev.LOOP * 2)
    figures, session = scrape(api), api.get("/sessions/s1")

    assert figures["cogneti_sessions", "working", "shop", session["state"]] == 1
    assert sum(value for key, value in figures.items() if key[0] == "cogneti_sessions") == 1
    assert figures["cogneti_steps", "shop"] == 3
    assert figures["cogneti_tokens", "input", "shop"] == 100
    assert figures["cogneti_cost_dollars", "shop"] == project.sessions.get().cost > 0
    assert figures["cogneti_injections_waiting", "shop", "queued"] == 1
    assert sum(value for key, value in figures.items() if key[0] == "cogneti_reflections") == 1
    assert "payroll" not in str(figures)


def test_a_dead_worker_or_beat_is_named_until_another_takes_its_place(no_processes, api):
    others = [queue for queue in Queue if queue != Queue.SANDBOX]
    process("worker", others)
    dead = [process("worker", ["sandbox"], silent=60), process("beat", silent=60)]
    assert set(status().dead) == set(dead)
    assert status().faults == [
        "Beat is not running, so no job starts on schedule.",
        "No worker takes these queues: sandbox.",
    ]
    figures = scrape(api)
    assert (figures["cogneti_beats",], figures["cogneti_queue_workers", "sandbox"]) == (0, 0)

    process("worker", ["sandbox"], age=5)
    process("beat", age=5)
    assert status().dead == status().faults == []


def test_a_job_that_has_stopped_running_is_overdue(no_processes):
    process("worker", Queue)
    process("beat", age=300)
    overdue = {job.name for job in status().jobs if job.is_overdue}
    assert "monitor.sweep_outbox" in overdue
    assert "operations.prune" not in overdue


def test_the_page_follows_the_real_workers_and_shows_a_failure(project, admin, operator, visit):
    page = visit(admin, "/status/")
    run_cycles.delay("no number")

    expect(page.get_by_role("row").filter(has_text="lens.run_cycles")).to_contain_text("ValueError")
    expect(page.get_by_role("row").filter(has_text="sweep_outbox")).to_contain_text("Succeeded")
    eventually(lambda: status().beats and all(queue.workers for queue in status().queues))
    client = Client()
    client.force_login(operator)
    assert b"no number" not in client.get("/status/").content


def test_a_queue_in_postgres_shows_its_depth_and_age(project):
    with connection.cursor() as cursor:  # Never committed, so no worker takes them.
        cursor.execute("SELECT pgmq.create('batch'), pgmq.purge_queue('batch')")
        cursor.execute("SELECT pgmq.send('batch', '{}') FROM generate_series(1, 3)")
        cursor.execute("UPDATE pgmq.q_batch SET enqueued_at = now() - interval '1 hour'")
    assert backlogs()["batch"].tasks == 3
    assert "These queues are behind: batch." in status().faults


def test_a_queue_in_redis_counts_what_a_worker_has_taken_too(project, settings, tmp_path):
    port = free_port()
    settings.REDIS_URL = f"redis://127.0.0.1:{port}/0"
    assert "Redis does not answer" in status().faults[0]

    command = [require("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as redis:
        try:
            assert any(b"Ready to accept" in line for line in redis.stdout)
            app = Celery(broker=settings.REDIS_URL, set_as_current=False, fixups=[])
            for _ in range(3):
                app.send_task("any", queue="batch")
            with app.connection_for_read() as worker:
                assert worker.default_channel.basic_get("batch")
                found = backlogs()
            app.close()
        finally:
            redis.terminate()
    assert found["batch"].tasks == 3
    assert found["batch"].oldest_seconds > found["alerts"].oldest_seconds == 0
