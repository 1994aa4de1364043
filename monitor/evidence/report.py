"""All the evidence of a project for a period."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.db.models import QuerySet

from monitor.evidence.comparison import Arms, Estimates, compare
from monitor.evidence.funnel import Funnel, funnels
from monitor.lib.errors import CognetiError
from monitor.models import Origin, Project, Reflection


@dataclass(frozen=True)
class Report:
    project: str
    since: date | None
    until: date | None
    simulated: bool
    holdout: float
    chain: Funnel
    funnels: dict[str, list[Funnel]]
    arms: Arms
    estimates: Estimates
    warnings: list[str]


def report_of(project: Project, since: date | None = None, until: date | None = None) -> Report:
    """Over the firings from `since` through `until`, which are days in UTC."""
    if since and until and since > until:
        raise CognetiError("The period ends before it begins: `until` is earlier than `since`.")
    # Simulated agents count only where there are no others.
    sessions = project.sessions
    simulated = not sessions.exclude(origin=Origin.DEMO).exists() and sessions.exists()
    firings = _within(Reflection.objects.filter(session__project=project), since, until)
    if not simulated:
        firings = firings.exclude(session__origin=Origin.DEMO)
    whole, parts = funnels(firings)
    comparison = compare(firings, project.holdout)
    return Report(
        project=project.name,
        since=since,
        until=until,
        simulated=simulated,
        holdout=project.holdout,
        chain=whole,
        funnels=parts,
        arms=comparison.arms,
        estimates=comparison.estimates,
        warnings=comparison.warnings,
    )


def _within(
    firings: QuerySet[Reflection], since: date | None, until: date | None
) -> QuerySet[Reflection]:
    if since:
        firings = firings.filter(injection__created_at__gte=datetime.combine(since, time.min, UTC))
    if until:
        firings = firings.filter(injection__created_at__lte=datetime.combine(until, time.max, UTC))
    return firings
