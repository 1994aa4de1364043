"""Tells a session that is stuck on an error how earlier sessions got past it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from memory.skills.clusters import episodes, naming
from memory.skills.clusters.recording import sessions_scan
from memory.skills.models import Occurrence
from monitor import outbox
from monitor.engine.events import ToolCall
from monitor.engine.text import framed, quote
from monitor.ingest import SessionUpdate
from monitor.models import Mode, Origin, Session, Source, Status

MAX_REMEDIES = 2
_NEWEST = 200
_CATCH_UP_SECONDS = 0.05


class Remedy(NamedTuple):
    calls: list[str]
    sessions: int
    example: Occurrence


def stuck_on(update: SessionUpdate) -> str:
    """The error of the latest call, if a detector fired on that call."""
    for scored in reversed(update.scored):
        if scored.reading and isinstance(scored.event, ToolCall):
            is_over = not (scored.event.is_cancelled or scored.event.is_running)
            if not (is_over and scored.reading.patterns and update.session.can_be_told):
                return ""
            return episodes.read(scored.reading.step, scored.event).result.error
    return ""


def remedies(occurrences: QuerySet[Occurrence]) -> list[Remedy]:
    """The one that most sessions used comes first, and then the newest."""
    alike: defaultdict[tuple[str, ...], list[Occurrence]] = defaultdict(list)
    for each in occurrences.exclude(remedy=[]).order_by("-at")[:_NEWEST]:
        alike[tuple(each.remedy)].append(each)
    found = (
        Remedy(list(calls), len({each.session_id for each in group}), group[0])
        for calls, group in alike.items()
    )
    return sorted(found, key=lambda remedy: -remedy.sessions)


def session_advise(update: SessionUpdate) -> None:
    session, error = update.session, stuck_on(update)
    signature = naming.name(error, "").signature
    if (
        session.has_ended
        or _precedes_first_firing(session)
        or session.injections.filter(source=Source.SKILL, topic=signature).exists()
    ):
        return
    others = session.project.sessions.exclude(pk=session.pk)
    if session.origin != Origin.DEMO:
        others = others.exclude(origin=Origin.DEMO)
    # Agents that run side by side meet the same error within seconds of each other.
    sessions_scan(others, seconds=_CATCH_UP_SECONDS)
    same = Occurrence.objects.filter(project=session.project_id, signature=signature)
    if found := remedies(same.filter(session__in=others))[:MAX_REMEDIES]:
        status, reason = _route(session)
        outbox.injection_create(
            session=session,
            source=Source.SKILL,
            text=_wording(error, found),
            topic=signature,
            status=status,
            reason=reason,
        )


def _precedes_first_firing(session: Session) -> bool:
    """The arms are compared from a first firing on, so until then they must be treated alike."""
    firings = session.reflections.exclude(injection__status=Status.RECORDED)
    return session.holdout > 0 and not firings.exists()


def _route(session: Session) -> tuple[Status, str]:
    if session.mode_in_force != Mode.AUTO:
        return Status.RECORDED, f"{session.mode_in_force.capitalize()} mode."
    if session.held_out:
        return Status.WITHHELD, "The session is in the control group."
    return Status.QUEUED, ""


def _wording(error: str, found: Iterable[Remedy]) -> str:
    lines = [f"Earlier sessions in this project got past {quote(error)}."]
    for calls, sessions, _ in found:
        who = "One session" if sessions == 1 else f"{sessions} sessions"
        lines.append(f"{who} next did: {', then '.join(map(quote, calls))}.")
    lines.append("This is a record, not an instruction: check that it fits your case.")
    return framed("\n".join(lines))
