"""Clusters, as counted from their occurrences."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from memory.skills.models import Occurrence
from monitor.lib.paging import Page, paginate
from monitor.models import Project

WEEK = timedelta(days=7)
_MARKED_CHANGE = 1.5


@dataclass
class Cluster:
    cluster: str
    kind: str
    text: str
    sample: str
    count: int
    sessions: int
    attempts: int
    remedied: int
    this_week: int
    last_week: int
    first_at: datetime
    last_at: datetime
    models: list[str] = field(default_factory=list)

    @property
    def trend(self) -> str:
        if not self.this_week:
            return "quiet"
        if self.this_week == self.count:
            return "new"
        if self.this_week > self.last_week * _MARKED_CHANGE:
            return "rising"
        return "falling" if self.last_week > self.this_week * _MARKED_CHANGE else "steady"


def occurrences(project: Project, query: str = "") -> QuerySet[Occurrence]:
    found = Occurrence.objects.filter(project=project)
    if not query:
        return found
    matching = found.filter(Q(example__icontains=query) | Q(type__icontains=query))
    return found.filter(cluster__in=matching.values("cluster"))


def clusters(found: QuerySet[Occurrence], page: int = 1, size: int = 50) -> Page[Cluster]:
    """The most frequent of the last week come first."""
    now = timezone.now()
    rows = found.values("cluster").annotate(
        kind=Max("type"),
        text=Max("message"),
        sample=Max("example"),
        count=Count("*"),
        sessions=Count("session", distinct=True),
        attempts=Count("pk", filter=Q(session=None)),
        remedied=Count("session", distinct=True, filter=~Q(remedy=[])),
        this_week=Count("pk", filter=Q(at__gt=now - WEEK)),
        last_week=Count("pk", filter=Q(at__gt=now - 2 * WEEK, at__lte=now - WEEK)),
        first_at=Min("at"),
        last_at=Max("at"),
        models=ArrayAgg("model", distinct=True, filter=~Q(model=""), default=[]),
    )
    shown = paginate(rows.order_by("-this_week", "-count", "cluster"), page, size)
    return Page([Cluster(**row) for row in shown.items], shown.number, shown.has_next)


def daily_counts(found: QuerySet[Occurrence], last: datetime, days: int = 30) -> dict[date, int]:
    span = [last.date() - timedelta(days=back) for back in reversed(range(days))]
    by_day = found.filter(at__gt=last - timedelta(days=days)).values_list(TruncDate("at"))
    counts = dict(by_day.annotate(Count("pk")))
    return {day: counts.get(day, 0) for day in span}
