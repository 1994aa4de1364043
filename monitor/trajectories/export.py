"""Writes a stored session as JSON Lines: its events, with what was derived from them."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from typing import Any

from asgiref.sync import sync_to_async

from monitor.engine.ledger import tokens_json
from monitor.models import Event, Reflection, Session

FORMAT_VERSION = 1
_EVENTS_PER_CHUNK = 500


def trajectory(session: Session) -> Iterator[str]:
    """The lines, in chunks, up to the last event that `session` knew of when it was loaded."""
    pruned = 0
    if session.pruned_at:  # Retention takes events from the start, and leaves their reflections.
        first = session.events.order_by("seq").first()
        pruned = first.seq - 1 if first else session.event_count
        steps = first.step - (first.type == "tool_call") if first else session.steps
        orphans = session.reflections.filter(step__lte=steps).select_related("injection")
        for each in orphans.order_by("pk"):
            yield _line(session, _reflection(each))
    for after in range(pruned, session.event_count, _EVENTS_PER_CHUNK):
        last = min(after + _EVENTS_PER_CHUNK, session.event_count)
        events = list(session.events.filter(seq__gt=after, seq__lte=last).order_by("seq"))
        if not events:  # The session was deleted meanwhile.
            break
        reflections = session.reflections.filter(step__range=(events[0].step, events[-1].step))
        by_step = defaultdict(list)
        for each in reflections.select_related("injection").order_by("pk"):
            by_step[each.step].append(each)
        yield "".join(
            _line(session, record) for event in events for record in _records(event, by_step)
        )
    yield _line(session, _closing(session))


async def stream(session: Session) -> AsyncIterator[str]:
    chunks = trajectory(session)
    while chunk := await sync_to_async(lambda: next(chunks, ""))():
        yield chunk


def _records(event: Event, reflections: dict[int, list[Reflection]]) -> Iterator[dict[str, Any]]:
    if event.profile:
        yield {"type": "profile", "format": FORMAT_VERSION, "profile": event.profile}
    yield {"type": event.type, **event.data}
    if not event.reading:
        return
    if event.type == "tool_call":
        reading = {key: value for key, value in event.reading.items() if key != "reflection"}
        yield {"type": "cognitive_state", "step": event.step, **reading}
    yield from map(_reflection, reflections.pop(event.step, ()))


def _reflection(reflection: Reflection) -> dict[str, Any]:
    return {
        "type": "reflection",
        "step": reflection.step,
        "detector": reflection.detector,
        "text": reflection.injection.text,
        "proposed_text": reflection.proposed_text,
        "status": reflection.injection.status,
    }


def _closing(session: Session) -> dict[str, Any]:
    return {
        "type": "cleanup",
        "steps": session.steps,
        "health": session.health,
        "state": session.state or None,
        "tokens": tokens_json(session.tokens),
        **({"pruned_at": session.pruned_at.isoformat()} if session.pruned_at else {}),
    }


def _line(session: Session, record: dict[str, Any]) -> str:
    # ASCII only, since some readers split lines at Unicode separators.
    return json.dumps({"session": session.key, **record}) + "\n"
