"""What a project's history has to tell its lead: a few findings, ranked by what they cost."""

from dataclasses import dataclass
from datetime import date

from cogneti_web.digest import habits, money
from cogneti_web.digest.findings import Finding, Period
from monitor.costs.prices import dollars
from monitor.lib.wording import counted
from monitor.models import Project

MOST_FINDINGS = 12
FINDERS = (
    money.large_contexts,
    money.expired_caches,
    money.costliest_sessions,
    money.costliest_branch,
    habits.interventions,
    habits.stale_instructions,
    habits.skipped_rules,
    habits.recurring_errors,
)


@dataclass
class Digest:
    period: Period
    findings: list[Finding]

    @property
    def summary(self) -> str:
        period = self.period
        since = f" since {period.since}" if period.since else ""
        if not period.session_count:
            return f"No sessions{since}."
        cost = "no known cost" if period.cost is None else f"{dollars(period.cost)} at list prices"
        verdict = "" if self.findings else " Nothing stands out."
        return f"{counted(period.session_count, 'session')}{since}, {cost}.{verdict}"


def digest_of(project: Project, *, since: date | None = None, listed: int = 1000) -> Digest:
    """Each finding names up to `listed` (five or more) of its sessions, the weightiest first."""
    period = Period(project, since, listed)
    found = [finding for find in FINDERS for finding in find(period)]
    return Digest(period, sorted(found, key=lambda each: -each.cost)[:MOST_FINDINGS])
