from datetime import timedelta
from time import monotonic

from django.core.management import call_command
from django.utils import timezone

from monitor.lib.background import Queue, periodic
from monitor.models import Project
from monitor.operations.models import Process
from monitor.operations.retention import project_prune

WORK_SECONDS = 30


@periodic(seconds=3600, queue=Queue.BATCH)
def prune() -> None:
    """A long backlog goes to the end of the queue again, so that other work gets its turn."""
    deadline = monotonic() + WORK_SECONDS
    for project in Project.objects.exclude(retention_days=None).order_by("?"):
        if any(monotonic() > deadline for _ in project_prune(project)):
            prune.delay()  # type: ignore[attr-defined]
            return


@periodic(seconds=3600)
def tidy() -> None:
    """What has no use in any project, whatever its retention."""
    call_command("clearsessions", skip_checks=True)
    Process.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
