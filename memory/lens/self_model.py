"""What an agent's recent sessions show about it."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from memory.lens.models import Sighting
from memory.lens.rules.replies import HABITS
from monitor.engine.detectors import DETECTORS
from monitor.models import Project, Reflection, Session

WINDOW = timedelta(days=14)
_SESSIONS = 20
_TRAITS_TOLD = 3


class Trait(NamedTuple):
    title: str
    sessions: int


class SelfModel(NamedTuple):
    sessions: int
    succeeded: int
    failed: int
    health: float | None
    traits: list[Trait]  # Most frequent first.


def recent_sessions(project: Project, agent: str) -> QuerySet[Session]:
    sessions = project.sessions.filter(last_event_at__gte=timezone.now() - WINDOW)
    return sessions.filter(agent__iexact=agent) if agent else sessions


def self_model(project: Project, agent: str) -> SelfModel:
    # One that has only just started has shown nothing.
    begun = recent_sessions(project, agent).filter(Q(steps__gt=0) | Q(event_count__gt=2))
    rows = list(begun.order_by("-pk").values_list("pk", "outcome", "health")[:_SESSIONS])
    ids, outcomes = [row[0] for row in rows], [row[1] for row in rows]
    scores = [row[2] for row in rows if row[2] is not None]
    spread = Count("session", distinct=True)
    counts = [
        *Reflection.objects.filter(session__in=ids).values_list("detector").annotate(spread=spread),
        *Sighting.objects.filter(session__in=ids).values_list("pattern").annotate(spread=spread),
    ]
    traits = [Trait(title(pattern), sessions) for pattern, sessions in counts]
    return SelfModel(
        sessions=len(rows),
        succeeded=outcomes.count("success"),
        failed=outcomes.count("failure"),
        health=sum(scores) / len(scores) if scores else None,
        traits=sorted(traits, key=lambda trait: (-trait.sessions, trait.title)),
    )


def evidence(project: Project, agent: str) -> str:
    model = self_model(project, agent)
    facts = []
    if model.succeeded or model.failed:
        facts.append(f"{model.succeeded} succeeded and {model.failed} failed")
    if model.health is not None:
        facts.append(f"mean health {model.health:.0f} of 100")
    facts += [f"{each.title.lower()} in {each.sessions}" for each in model.traits[:_TRAITS_TOLD]]
    whose = "your" if agent else "this project's"
    span = "session" if model.sessions == 1 else f"{model.sessions} sessions"
    return f"Weigh the evidence of {whose} last {span}: {'; '.join(facts)}." if facts else ""


def title(pattern: str) -> str:
    known = HABITS.get(pattern) or DETECTORS.get(pattern)
    if known:
        return known.title
    return "Corrected by a person" if pattern == Sighting.CORRECTION else pattern
