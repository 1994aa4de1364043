"""A session's events as rows for a person to read, newest first."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Subquery, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from monitor.cleaning import parse_event
from monitor.engine import events as ev
from monitor.engine.actions import describe
from monitor.engine.detectors import DETECTORS
from monitor.engine.text import one_line, without_colour, without_preamble
from monitor.models import Event, Session

PAGE_SIZE = 40
SUMMARY_LENGTH = 200
_NOTICEABLE_DROP = 2
_TURN_ENDS = ("stop", "session_end")
_AUTHORS = {"host": "From the host", "cogneti": "From Cogneti"}
_JUDGES = [name for name, detector in DETECTORS.items() if detector.judges_replies()]


@dataclass
class Row:
    seq: int
    step: int
    kind: str
    time: datetime | None
    name: str
    summary: str
    body: str = ""
    arguments: str = ""
    failed: bool = False
    status: str = ""  # Of a call that has no result.
    reading: dict[str, Any] | None = None
    change: float = 0
    reply_fault: str = ""  # The evidence of a reflection on the reply that ended this turn.

    @property
    def reflected(self) -> bool:
        return bool(self.reply_fault or (self.reading and self.reading.get("reflection")))

    @property
    def evidence(self) -> list[str]:
        """What the detectors saw here, or else why health fell."""
        if not self.reading:
            return [self.reply_fault] if self.reply_fault else []
        patterns = [pattern["evidence"] for pattern in self.reading["patterns"][:1]]
        return patterns + self.reading.get("signs", []) or (
            self.reading["notes"] if self.dropped else []
        )

    @property
    def result(self) -> str:
        """The last line of the output, which is where programs say what went wrong."""
        return one_line(self.body.strip().rpartition("\n")[2], SUMMARY_LENGTH)

    @property
    def dropped(self) -> bool:
        return self.change <= -_NOTICEABLE_DROP


@dataclass
class Timeline:
    rows: list[Row]
    older: int | None  # The `upto` that shows the next page.


def timeline(session: Session, upto: int, size: int = PAGE_SIZE) -> Timeline:
    """The events up to the one numbered `upto`."""
    events = session.events.filter(seq__lte=upto).exclude(type="usage").order_by("-seq")
    found = list(events[: size + 1])
    rows = [row_of(event, session.cwd) for event in found[:size]]
    calls = [row for row in reversed(rows) if row.reading]
    before = _health_at(session, calls[0].step - (calls[0].kind == "tool_call")) if calls else None
    for row in calls:
        health = (row.reading or {})["health"]
        row.change, before = 0 if before is None else health - before, health
    if ends := [row for row in rows if row.kind in _TURN_ENDS]:
        faults = _reply_faults(session, {row.step for row in ends})
        for row in ends:
            row.reply_fault = faults.get(row.seq, "")
    return Timeline(rows, found[-1].seq if len(found) > size else None)


def seq_of_step(session: Session, step: int) -> int | None:
    calls = session.events.filter(type="tool_call", step=step)
    return calls.values_list("seq", flat=True).first()


def _reply_faults(session: Session, steps: set[int]) -> dict[int, str]:
    """By the event that ended the turn. Such a reflection has the step of the call before it."""
    at_step = session.events.filter(step=OuterRef("step"))
    detector = Cast(KT("reading__reflection__pattern__detector"), TextField())
    told = at_step.alias(detector=detector)
    end = at_step.filter(type__in=_TURN_ENDS).order_by("seq").values("seq")[:1]
    found = session.reflections.filter(step__in=steps, detector__in=_JUDGES)
    of_replies = found.exclude(Exists(told.filter(detector=OuterRef("detector"))))
    return dict(of_replies.annotate(seq=Subquery(end)).values_list("seq", "evidence"))


def _health_at(session: Session, step: int) -> float | None:
    calls = session.events.filter(type="tool_call", step=step)
    return calls.values_list("reading__health", flat=True).first()


def row_of(stored: Event, cwd: str) -> Row:
    event = parse_event(stored.data)
    row = Row(stored.seq, stored.step, stored.type, event.time, "", "", reading=stored.reading)
    match event:
        case ev.ToolCall():
            row.name, row.summary = one_line(event.tool, 40), _subject(event, cwd)
            row.status = "Cancelled" if event.is_cancelled else "In background" * event.is_running
            row.body = without_colour(event.output)
            row.failed = event.ok is False and not row.status
            row.arguments = _arguments(event.args)
        case ev.Prompt() | ev.Message():
            row.name = (
                "Agent" if isinstance(event, ev.Message) else _AUTHORS.get(event.by, "Prompt")
            )
            row.summary = one_line(without_preamble(event.text), SUMMARY_LENGTH)
            row.body = event.text
        case ev.Approval():
            row.name = "Rejected" if event.status == "denied" else f"Approval {event.status}"
            words = event.text and f"“{one_line(event.text, SUMMARY_LENGTH)}”"
            asked = f"{one_line(event.tool, 40)} {_subject(event, cwd)}".strip()
            row.summary = " · ".join(filter(None, (words, asked)))
            row.body, row.arguments = event.text, _arguments(event.args)
        case ev.SessionStart():
            row.name = "Session started" if stored.seq == 1 else "Session details"
            details = event.host, event.model, event.branch, event.cwd
            row.summary = one_line(" · ".join(filter(None, details)))
        case ev.SessionEnd():
            row.name, row.summary = "Session ended", event.outcome or ""
        case ev.Stop() if event.error:
            row.name, row.summary, row.failed = "API error", one_line(event.error), True
        case ev.Stop():
            row.name = "Turn finished"
            row.summary = "Background work is still running" if event.pending else ""
        case ev.Interrupt():
            row.name = "Interrupted"
        case ev.Compaction():
            row.name = "Context compacted"
    return row


def _subject(call: ev.ToolCall | ev.Approval, cwd: str) -> str:
    """A file is named from the work folder, as a row has no room for the way there."""
    action = describe(call.tool, call.args)
    path = action.path.removeprefix(f"{cwd}/") if cwd else action.path
    pattern = call.args.get("pattern") if isinstance(call.args, dict) else None
    named = " in ".join(str(part) for part in (pattern, path) if part)
    return one_line(named) or action.label.removeprefix(one_line(call.tool)).strip()


def _arguments(args: Any) -> str:
    """Text values as they are, since code is unreadable as a JSON string."""
    if not isinstance(args, dict):
        return "" if args is None else _shown(args)
    return "\n".join(f"{name}: {_shown(value)}" for name, value in args.items())


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
