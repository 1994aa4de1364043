"""Everything that happens because time has passed."""

from monitor import outbox
from monitor.alerts import delivery
from monitor.ingest import activity, recounting
from monitor.lib.background import Queue, enqueue, periodic, task_on
from monitor.models import Project, Session
from monitor.oversight import review
from monitor.sessions import baselines


@periodic(seconds=3)
def sweep_outbox() -> None:
    review.reviews_time_out()
    outbox.injections_expire()
    delivery.deliveries_requeue()


@periodic(seconds=10)
def sweep_activity() -> None:
    activity.sessions_end_abandoned()
    activity.sessions_mark_silent()
    activity.sessions_report_waiting()


@periodic(seconds=60)
def refresh_baselines() -> None:
    for project in Project.objects.only("baselines"):
        baselines.baselines_refresh(project=project)


@task_on(Queue.BATCH)
def recount() -> None:
    recounting.sessions_recount()


@periodic(seconds=20)
def recount_if_due() -> None:
    if Session.objects.filter(needs_recount=True).exists():
        enqueue(recount)
