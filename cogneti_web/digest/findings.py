"""A finding, and the stretch of history in which one is looked for."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property
from typing import NamedTuple

from cogneti_web.digest.sums import sums_of
from memory.facts.stale import Stale, stale_lines
from monitor.models import Project, Session

_NOMINAL_COST = 0.01  # Of a step, so that a project with no prices has an order too.


class Example(NamedTuple):
    key: str  # Of a session.
    note: str  # What it adds to the finding.
    query: str = ""  # Opens its page at the place.


@dataclass
class Finding:
    kind: str
    title: str  # With the figure.
    action: str
    cost: float  # In US dollars.
    examples: list[Example]
    session_count: int
    is_estimate: bool = False
    path: str = ""  # The page on which to act.


class Period:
    """The sessions that were active on or after a day, and what was spent from that day on."""

    def __init__(self, project: Project, since: date | None, listed: int) -> None:
        self.project, self.since, self.listed = project, since, listed
        self.start = datetime.combine(since, time(), UTC) if since else None
        self.sessions = Session.objects.filter(project=project)
        if since:
            self.sessions = self.sessions.filter(last_event_at__gte=self.start)
        self.sums = sums = sums_of(project, self.start, listed)
        self.session_count = sums.sessions
        self.cost = None if sums.whole_cost is None else sums.cost.total
        is_priced = sums.whole_cost and sums.steps
        self.step_cost = (sums.whole_cost or 0) / sums.steps if is_priced else _NOMINAL_COST
        self.turn_cost = self.step_cost * max(sums.steps / max(sums.turns, sums.sessions, 1), 1)

    @cached_property
    def harmful_lines(self) -> list[Stale]:
        """Stale instructions on which calls failed, the worst first."""
        return [each for each in stale_lines(self.project, self.start) if each.calls]
