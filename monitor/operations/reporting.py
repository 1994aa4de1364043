"""Workers and beat tell the database that they live, and how their tasks went.

Signals only take notes. A thread writes them down at intervals, so no task waits or fails for it.
"""

import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

from celery import signals
from django.db import Error, connection
from django.db.models.functions import Now
from django.utils import timezone

from monitor.cleaning.values import clean_text
from monitor.engine.text import one_line
from monitor.operations.models import REPORT_SECONDS, Job, Process

SENT_AT = "sent_at"  # A header, since Redis does not record when a message came.

_began: dict[str, float] = {}  # By the id of each running task.
_runs: dict[str, Job] = {}
_failures: dict[str, Job] = {}
_processes: list[Process] = []
_writing = threading.Lock()


@signals.before_task_publish.connect
def stamp(headers: dict[str, Any], **_: Any) -> None:
    headers[SENT_AT] = time.time()


@signals.task_prerun.connect
def note_start(task_id: str, **_: Any) -> None:
    _began[task_id] = time.monotonic()


@signals.task_postrun.connect
def note_end(task_id: str, task: Any, retval: object, state: str, **_: Any) -> None:
    seconds = time.monotonic() - _began.pop(task_id, time.monotonic())
    job = Job(name=task.name, finished_at=timezone.now(), seconds=seconds)
    if state == "FAILURE":
        # Further lines, such as Postgres's DETAIL, may quote a session.
        message = one_line(clean_text(str(retval).partition("\n")[0]), 300)
        job.failed_at, job.error = job.finished_at, f"{type(retval).__name__}: {message}"
        _failures[task.name] = job
    _runs[task.name] = job


@signals.worker_ready.connect
def announce_worker(sender: Any, **_: Any) -> None:
    _announce(Process.Role.WORKER, sorted(sender.app.amqp.queues.consume_from))


@signals.beat_init.connect
def announce_beat(**_: Any) -> None:
    _announce(Process.Role.BEAT, [])


@signals.worker_shutdown.connect
def take_leave(**_: Any) -> None:
    with _writing, suppress(Error):
        leaving, _processes[:] = [each.pk for each in _processes], []
        Process.objects.filter(pk__in=leaving).delete()


def _announce(role: Process.Role, queues: list[str]) -> None:
    place = {"host": socket.gethostname(), "pid": os.getpid()}
    with _writing:
        _processes.append(Process(uuid4(), role, **place, queues=queues, started_at=timezone.now()))
        if len(_processes) == 1:
            threading.Thread(target=_report_forever, daemon=True).start()


def _report_forever() -> None:
    while True:
        with _writing, suppress(Error):  # The database is down, and this will try again.
            try:
                _report()
            finally:
                connection.close()
        time.sleep(REPORT_SECONDS)


def _report() -> None:
    for process in _processes:
        process.seen_at = Now()  # The database's clock, which is the same for every machine.
        process.running = len(_began) if process.queues else 0
        process.save()
    runs, failures = ([notes.pop(name) for name in sorted(notes)] for notes in (_runs, _failures))
    for jobs, fields in ((runs, ["finished_at", "seconds"]), (failures, ["failed_at", "error"])):
        Job.objects.bulk_create(
            jobs, update_conflicts=True, unique_fields=["name"], update_fields=fields
        )
