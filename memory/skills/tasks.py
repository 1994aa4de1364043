import threading
from typing import Any

from celery.signals import celeryd_after_setup

from memory.skills import artifacts, consolidation, presence, runs
from memory.skills.clusters.recording import sessions_scan
from monitor.lib.background import Queue, periodic, task_on
from monitor.models import Project, Session

CONSOLIDATE_SECONDS = 60


@celeryd_after_setup.connect
def prepare_sandbox_worker(instance: Any, **_: Any) -> None:
    if presence.QUEUE in instance.app.amqp.queues.consume_from:
        for job in (presence.announce_forever, runs.validator):
            threading.Thread(target=job, daemon=True).start()


@periodic(seconds=CONSOLIDATE_SECONDS)
def consolidate() -> None:
    for project in filter(consolidation.is_due, Project.objects.all()):
        consolidate_project.apply_async((project.pk,), expires=CONSOLIDATE_SECONDS)


@task_on(Queue.BATCH)
def consolidate_project(project_id: int) -> None:
    for project in filter(consolidation.is_due, Project.objects.filter(pk=project_id)):
        consolidation.skills_consolidate(runner=runs.Runner(project))


@periodic(seconds=5)
def collect_errors() -> None:
    sessions_scan(Session.objects.all(), seconds=2)


@periodic(seconds=3600)
def expire_artifacts() -> None:
    artifacts.artifacts_expire()
