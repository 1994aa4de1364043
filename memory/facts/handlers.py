from django.utils import timezone

from memory.facts import failing
from memory.facts.history import recall
from memory.facts.models import FactSettings
from memory.facts.reading.briefing import briefing_send
from memory.facts.reading.presenting import ids_in
from memory.facts.warning import stale_lines_send
from monitor.engine import events as ev
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler


def _is_starting(update: SessionUpdate) -> bool:
    session = update.session
    no_earlier_calls = session.steps == len(update.events(ev.ToolCall))
    starts = update.is_first or (no_earlier_calls and bool(update.prompts))
    return starts and session.can_be_told and not session.has_ended


def _brief(update: SessionUpdate) -> None:
    session = update.session
    if update.is_first and session.project.facts.exists():
        recall.corrections_send(session.project, session.key)
    if FactSettings.of(session.project).briefs:
        if not session.parent_key:
            stale_lines_send(session)
        briefing_send(session, " ".join(update.prompts) or session.title)


def _shown(update: SessionUpdate) -> set[int]:
    """An MCP call does not say which session made it, but its result comes back in an event."""
    return {each for call in update.events(ev.ToolCall) for each in ids_in(call.output)}


def _note_reads(update: SessionUpdate) -> None:
    session = update.session
    known = session.project.facts.filter(pk__in=_shown(update))
    recall.exposures_record(
        fact_ids=known.values_list("pk", flat=True),
        session_key=session.key,
        step=session.steps - len(update.events(ev.ToolCall)),
        read_at=timezone.now(),
    )
    recall.corrections_send(session.project, session.key)


HANDLERS = [
    Handler(lambda update: bool(_shown(update)), _note_reads),
    Handler(_is_starting, _brief),
    Handler(lambda update: bool(failing.tests_failing(update)), failing.failures_known_send),
]
