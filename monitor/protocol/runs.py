"""Cogneti's side of `cogneti rounds run`. A run is a session that holds the agent's replies."""

from secrets import token_hex
from typing import Any, Literal

from django.db import transaction
from django.utils import timezone

from monitor.cleaning import clean_event
from monitor.engine.text import framed, quote
from monitor.ingest import SessionUpdate, events_ingest
from monitor.lib.errors import ConflictError
from monitor.models import Event, Origin, Project, Session
from monitor.protocol import bookkeeping, prompts
from monitor.protocol.exchange import Attempt, Begin, Order
from monitor.protocol.models import Driver, Phase, Reload, Tracker
from monitor.protocol.reports import NOTES_LENGTH, read_report
from monitor.protocol.tracked_session import TrackedSession

HOST = "cogneti rounds"


@transaction.atomic
def run_begin(*, project: Project, begin: Begin) -> Order:
    unfinished = Tracker.objects.filter(
        session__project=project, identity=begin.identity, phase__in=[Phase.RUNNING, Phase.PAUSED]
    )
    earlier = unfinished.select_related("session").first()
    if earlier and begin.fresh:
        abandoned = TrackedSession.lock(earlier.session)
        abandoned.tracker.phase, abandoned.tracker.ending = Phase.STOPPED, "it was started afresh"
        abandoned.save()
    key = earlier.session.key if earlier and not begin.fresh else f"rounds-{token_hex(6)}"
    details = begin.model_dump(include={"model", "cwd", "machine"})
    start = {"type": "session_start", "host": HOST, "title": begin.task, **details}
    tracked = TrackedSession.of(_record(project, key, start).session)
    tracker = tracked.tracker
    tracker.identity, tracker.driver, tracker.reload = begin.identity, Driver.COMMAND, Reload.START
    tracker.phase, tracker.failures = tracker.phase or Phase.RUNNING, 0
    tracker.limits |= begin.model_dump(include={"stop_after_zero", "max_rounds"}, exclude_none=True)
    tracked.save()
    return _order(tracked)


@transaction.atomic
def run_advance(*, session: Session, attempt: Attempt | None) -> Order:
    """Takes in the agent's latest reply, if there is one, and says what to do next."""
    tracked = TrackedSession.lock(session)
    if not tracked.tracker.identity:
        raise ConflictError("This session is not a run of `cogneti rounds run`.")
    if attempt:
        said = {"type": "message", "id": attempt.id, "text": attempt.reply}
        stop = {"type": "stop", "id": f"{attempt.id}:stop"}
        if _record(session.project, session.key, said, stop).scored:
            _judge(tracked, attempt)
            tracked.save()
    if tracked.tracker.is_over:
        _record(session.project, session.key, {"type": "session_end", "id": "end"})
    return _order(tracked)


def _judge(tracked: TrackedSession, attempt: Attempt) -> None:
    tracker = tracked.tracker
    is_open = attempt.round == tracker.closed + 1 and not tracker.is_over
    if not is_open and attempt.round > tracker.closed:
        return
    # A crash may have cut the reply short, so nothing in it is believed.
    if not attempt.crashed:
        agents = Session.objects.filter(tracker__run=tracker, tracker__run_round=attempt.round)
        seen = bookkeeping.read_turn(Event.objects.filter(session__in=agents))
        row = bookkeeping.round_open(tracked, attempt.round)
        row.model = row.model or agents.values_list("model", flat=True).last() or ""
        reply = _last_reply(tracked)
        bookkeeping.round_measure(tracked, row, seen._replace(messages=[reply]))
        if is_open and (report := read_report([reply], tracked.spec.status_block)):
            bookkeeping.round_count(tracked, row, report)
            return
    if is_open:
        bookkeeping.round_fail(tracked)


def _order(tracked: TrackedSession) -> Order:
    tracker = tracked.tracker
    action: Literal["run", "wait", "give_up", "finish"]
    if tracker.phase != Phase.RUNNING:
        action, prompt = "finish" if tracker.is_over else "wait", tracked.prompt()
    elif tracker.failures >= bookkeeping.MAX_FAILURES:
        action = "give_up"
        prompt = (
            f"round {tracker.closed + 1} gave no readable report in {tracker.failures} attempts"
        )
    else:
        action, prompt = "run", _round_prompt(tracked)
    key = tracked.session.key
    return Order(session=key, action=action, prompt=prompt, **tracker.tally._asdict())


def _round_prompt(tracked: TrackedSession) -> str:
    """All that an agent with no memory of earlier rounds needs."""
    tracker, spec = tracked.tracker, tracked.spec
    sections = [tracked.prompt(), prompts.how_to_report(spec.status_block)]
    if tracker.failures:
        ending = quote(_last_reply(tracked)[-NOTES_LENGTH:], NOTES_LENGTH)
        sections.insert(1, prompts.UNREADABLE_AFRESH.format(ending=ending))
    if not spec.is_blank:
        sections.insert(0, prompts.protocol_text(spec, tracked.protocol.number, reports=False))
    mark = prompts.driven_mark(tracked.session.key, tracker.closed + 1)
    return "\n".join([framed("\n\n".join(sections)), mark])


def _last_reply(tracked: TrackedSession) -> str:
    """As stored, which is without secrets."""
    reply = tracked.session.events.filter(type="message").order_by("seq").last()
    return str(reply.data["text"]) if reply else ""  # Retention may have removed it.


def _record(project: Project, key: str, *events: dict[str, Any]) -> SessionUpdate:
    cleaned = [clean_event({"session": key, **event}, timezone.now()) for event in events]
    return events_ingest(project=project, events=cleaned, origin=Origin.LIVE).updates[0]
