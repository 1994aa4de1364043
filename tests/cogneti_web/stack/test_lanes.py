"""Slow work on one queue, while the others go on."""

import pytest
from django.db import connection, transaction

from cogneti_web.stack import lanes
from cogneti_web.tasks import pulse
from memory.skills.models import Consolidation
from memory.skills.tasks import consolidate_project
from monitor.alerts import alert_raise
from monitor.alerts.transport import TIMEOUT_SECONDS
from monitor.models import AlertKind, Delivery
from tests.memory.skills.examples import ADD, look_up
from tests.support.programs import eventually
from tests.support.pulse import pulse_on
from tests.support.webhook import Webhook


def raise_alerts(project, count):
    for number in range(count):
        alert_raise(project=project, kind=AlertKind.DEGRADED, episode=str(number), text="", path="")


def test_a_slow_alert_target_holds_up_no_other_target(server, project):
    count = 3 * max(lanes.THREADS.values())
    with Webhook() as slow, Webhook() as quick:
        slow.answering.clear()
        for name, webhook in (("slow", slow), ("quick", quick)):
            project.alert_targets.create(name=name, url=f"{webhook.url}?rto={TIMEOUT_SECONDS}")
        raise_alerts(project, count)
        eventually(lambda: len(quick.received) == count and slow.received)
        assert not Delivery.objects.filter(target__name="slow", attempts__gt=0).exists()
        slow.answering.set()
        eventually(lambda: Delivery.objects.filter(status="sent").count() == 2 * count)
    assert len(slow.received) == count


def test_alerts_that_fill_their_threads_hold_up_no_other_queue(server, project, settings):
    with Webhook() as slow:
        slow.answering.clear()
        for number in range(8):
            project.alert_targets.create(name=number, url=f"{slow.url}?rto={TIMEOUT_SECONDS}")
        raise_alerts(project, 1)
        eventually(lambda: len(slow.received) == lanes.THREADS["alerts"])
        assert pulse_on(settings.DSN, after=pulse.delay)
        assert not Delivery.objects.filter(attempts__gt=0).exists()
        slow.answering.set()
        eventually(lambda: not Delivery.objects.filter(status="pending").exists())


def test_a_batch_task_runs_beside_the_worker_in_a_process_of_its_own(server, project, settings):
    look_up(project, ADD.task)
    worker = server.service("worker")
    consolidate_project.delay(project.pk)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"LOCK {Consolidation._meta.db_table} IN SHARE MODE")
        eventually(lambda: [each for each in worker.children() if "task" in each.cmdline()])
        assert pulse_on(settings.DSN)
    eventually(Consolidation.objects.exists)
    eventually(lambda: not worker.children())


@pytest.mark.slow
def test_a_failure_in_a_tasks_own_process_is_the_tasks_failure(project):
    with pytest.raises(lanes.TaskFailedError, match="expected a number but got 'shop'"):
        lanes.run_apart(consolidate_project.name, ("shop",), {})
