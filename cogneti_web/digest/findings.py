"""A finding, and the stretch of history in which one is looked for."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Func, IntegerField, Sum

from memory.facts.stale import Stale, stale_lines
from monitor.models import Project, Session, Spend

_NOMINAL_COST = 0.01  # Of a step, so that a project with no prices has an order too.


class Overall(Func):
    """For a query: the sum over all its rows, which a slice of them would lose."""

    template = "sum(%(expressions)s) OVER ()"


GROUPS = Overall(Func(Count("*"), function="sign"), output_field=IntegerField())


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
        self.spends = Spend.objects.filter(session__project=project)
        if since:
            self.sessions = self.sessions.filter(last_event_at__gte=self.start)
            self.spends = self.spends.filter(day__gte=since)
        totals = self.sessions.aggregate(
            Count("pk"), Sum("cost"), Sum("steps", default=0), Sum("turns", default=0)
        )
        self.session_count: int = totals["pk__count"]
        whole, steps = totals["cost__sum"], totals["steps__sum"]
        self.cost: float | None = self.spends.aggregate(all=Sum("cost"))["all"] if since else whole
        self.step_cost: float = whole / steps if whole and steps else _NOMINAL_COST
        turns = max(totals["turns__sum"], self.session_count, 1)
        self.turn_cost: float = self.step_cost * max(steps / turns, 1)

    @cached_property
    def harmful_lines(self) -> list[Stale]:
        """Stale instructions on which calls failed, the worst first."""
        return [each for each in stale_lines(self.project, self.start) if each.calls]
