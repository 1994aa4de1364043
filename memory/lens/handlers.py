"""Reacts to a session's starts, prompts and replies. An ordinary tool call runs none of this."""

from datetime import timedelta

from memory.changelog import Author
from memory.lens import chores, lenses, recall, showings
from memory.lens.entries import entry_add
from memory.lens.feedback import correction_apply
from memory.lens.history import TOPIC
from memory.lens.models import Showing, Sighting
from memory.lens.rules import corrections, replies
from memory.lens.rules.corrections import Verdict
from memory.lens.rules.kinds import EntryKind
from monitor import live, outbox
from monitor.engine import events as ev
from monitor.engine.text import framed, one_line, quote, without_own_text
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import Activity, Session, Source, Status

_EXAMPLE_LENGTH = 300
_CHECK_LIFETIME = timedelta(minutes=30)


def _is_corrigible(update: SessionUpdate) -> bool:
    # A subagent's prompts are written by its parent agent.
    return not update.session.parent_key and bool(update.prompts)


def _may_correct(update: SessionUpdate) -> bool:
    is_explained = any(each.text for each in update.events(ev.Approval))
    return not update.session.parent_key and (is_explained or bool(update.prompts))


def _learn_from_corrections(update: SessionUpdate) -> None:
    session = update.session
    first_seq = session.event_count - len(update.scored) + 1
    for seq, (event, *_) in enumerate(update.scored, first_seq):
        match event:
            case ev.Approval(status="denied") if event.text:
                verdict = corrections.judge(event.text, after_stop=True)
            case ev.Prompt() if event.is_persons:
                verdict = _verdict(session, seq, event.text)
            case _:
                continue
        if verdict is not Verdict.NEITHER:
            text = without_own_text(event.text)
            _sight(session, Sighting.CORRECTION, text)
            # To turn down one call finds no fault with the lens as a whole.
            is_general = verdict is not Verdict.STEERING and isinstance(event, ev.Prompt)
            by = Author(session.user or "a person", session.key)
            correction_apply(project=session.project, text=text, by=by, is_general=is_general)


def _verdict(session: Session, seq: int, text: str) -> Verdict:
    if corrections.judge(text, after_stop=True) is Verdict.NEITHER:
        return Verdict.NEITHER
    kinds = ["message", "prompt", "tool_call", "approval", "interrupt"]
    turn = session.events.filter(seq__lt=seq, type__in=kinds).exclude(data__contains={"by": "host"})
    turn = turn.exclude(data__contains={"status": "cancelled"})
    last = turn.order_by("-seq").values_list("data", flat=True).first() or {}
    is_stopped = last.get("type") == "interrupt" or last.get("status") == "denied"
    reply = last["text"] if last.get("type") == "message" else ""
    return corrections.judge(text, after_stop=is_stopped, reply=reply)


def _starts_context(update: SessionUpdate) -> bool:
    return update.is_first or bool(update.events(ev.Compaction))


def _may_need_lens(update: SessionUpdate) -> bool:
    session = update.session
    occasion = _starts_context(update) or update.events(ev.SessionStart) or update.prompts
    return session.can_be_told and not session.has_ended and bool(occasion)


def _show_lens(update: SessionUpdate) -> None:
    session = update.session
    prompt = without_own_text(update.prompts[-1]) if update.prompts else ""
    rejected = recall.entries_rejected(session, prompt) if prompt else set()
    lens = lenses.lens_compile(session.project, session.agent, session.sender_id, rejected)
    waiting = session.injections.filter(source=Source.LENS, topic=TOPIC, status=Status.QUEUED)
    # One that still waits may be out of date, or predate the news of whose session this is.
    is_due = _starts_context(update) or waiting.exists()
    if is_due:
        if not lens.text and not update.is_first:
            outbox.injections_withdraw(waiting, "The lens is now empty.")
        lenses.lens_send(session=session, lens=lens, occasion=Showing.Occasion.START)
    elif lens.text and update.events(ev.SessionStart):
        seen = showings.context(session.project, session.key)
        if is_due := not seen.shown_at.keys() >= set(lens.entries):
            lenses.lens_send(session=session, lens=lens, occasion=Showing.Occasion.READ)
    if update.prompts:
        recall.recall_send(
            session=session, prompt=prompt, lens=lens.entries, lens_is_due=is_due, rejected=rejected
        )


def _learn_from_replies(update: SessionUpdate) -> None:
    session = update.session
    for message in update.events(ev.Message):
        for habit, example in replies.habits(message.text).items():
            _sight(session, habit, example)
        for decision in replies.decisions(message.text):
            _record_decision(session, decision)


def _record_decision(session: Session, decision: replies.Decision) -> None:
    entry, is_new = entry_add(
        project=session.project,
        kind=EntryKind.DECISION,
        text=decision.text,
        confidence=decision.confidence,
        agent=session.agent,
        by=Author(session.agent or "the agent", session.key),
    )
    if is_new and entry.needs_check and session.can_be_told:
        text = (
            f"You were very sure of this decision: {quote(entry.text, 200)} ({entry.key}). "
            "Before you build on it, run one check that could prove it wrong."
        )
        outbox.injection_create(
            session=session,
            source=Source.LENS,
            text=framed(text),
            topic="decision",
            lifetime=_CHECK_LIFETIME,
        )


def _sight(session: Session, pattern: str, example: str) -> None:
    example = one_line(example, _EXAMPLE_LENGTH)
    Sighting.objects.create(session=session, pattern=pattern, example=example)
    live.changed(session.project_id, TOPIC)


def _went_idle(update: SessionUpdate) -> bool:
    session = update.session
    is_free = session.activity == Activity.IDLE and session.can_be_told and not session.parent_key
    return is_free and any(not stop.pending for stop in update.events(ev.Stop))


HANDLERS = [
    # First, so that a correction cannot fall on what its own prompt brings up.
    Handler(_may_correct, _learn_from_corrections),
    Handler(_is_corrigible, lambda update: chores.chore_withdraw(session=update.session)),
    Handler(_may_need_lens, _show_lens),
    Handler(lambda update: bool(update.events(ev.Message)), _learn_from_replies),
    Handler(_went_idle, lambda update: chores.chore_hand_over(session=update.session)),
]
