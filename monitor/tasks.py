"""Everything that happens because time has passed."""

from monitor import outbox
from monitor.alerts import delivery
from monitor.ingest import activity
from monitor.lib.background import periodic
from monitor.models import Project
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
