"""What the cache has saved."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from memory.skills.models import Failure, Outcome, Skill, Trace
from monitor.models import Project

HITS = (Outcome.HIT, Outcome.RECALLED)
LOOKUPS = (*HITS, Outcome.UNVERIFIED, Outcome.MISS)


@dataclass
class Stats:
    skills: int
    patterns: int
    negative_skills: int
    lookups: int
    calls_saved: int  # One for each verified answer, which is the least that a model would take.
    hit_rate: float | None


def stats(project: Project) -> Stats:
    library = Skill.objects.filter(project=project, retired_at=None).aggregate(
        skills=Count("pk"), patterns=Count("pk", filter=Q(pattern=F("pk")))
    )
    use = _lookups(project).aggregate(all=Count("pk"), hits=Count("pk", filter=Q(outcome__in=HITS)))
    return Stats(
        **library,
        negative_skills=Failure.objects.filter(project=project).count(),
        lookups=use["all"],
        calls_saved=use["hits"],
        hit_rate=use["hits"] / use["all"] if use["all"] else None,
    )


def daily_use(project: Project, days: int = 30) -> dict[date, tuple[int, int]]:
    """Hits and other lookups, by day."""
    now = timezone.now()
    recent = _lookups(project).filter(created_at__gt=now - timedelta(days=days))
    rows = recent.values_list(TruncDate("created_at")).annotate(
        hits=Count("pk", filter=Q(outcome__in=HITS)), rest=Count("pk", filter=~Q(outcome__in=HITS))
    )
    counts = {day: (hits, rest) for day, hits, rest in rows}
    span = (now.date() - timedelta(days=back) for back in reversed(range(days)))
    return {day: counts.get(day, (0, 0)) for day in span}


def library(project: Project, query: str = "", *, retired: bool = False) -> QuerySet[Skill]:
    """Skills, with the highest weight first."""
    skills = Skill.objects.filter(project=project, retired_at__isnull=not retired)
    if query:
        skills = skills.filter(Q(task__icontains=query) | Q(solution__icontains=query))
    return skills.defer("terms").order_by("-weight", "-pk")


def failures(project: Project, query: str = "") -> QuerySet[Failure]:
    found = Failure.objects.filter(project=project)
    if query:
        found = found.filter(Q(task__icontains=query) | Q(error__icontains=query))
    return found.defer("terms").order_by("-last_at")


def _lookups(project: Project) -> QuerySet[Trace]:
    return Trace.objects.filter(project=project, outcome__in=LOOKUPS)
