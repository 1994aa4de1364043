"""One event as a person reads it: a line, and for a call what that line opens to."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.safestring import SafeString

from monitor.cleaning import parse_event
from monitor.console import markup
from monitor.engine import events as ev
from monitor.engine.actions import Action, ActionKind, describe
from monitor.engine.text import one_line, unframed, without_colour, without_preamble
from monitor.models import Event

SUMMARY_LENGTH = 200
_NOTICEABLE_DROP = 2
_AUTHORS = {"host": "From the host", "cogneti": "From Cogneti"}
_NAMING_KEYS = "description subject query url skill question plan prompt content".split()
_PROSE_KEYS = ("plan", "prompt")


class Argument(NamedTuple):
    name: str
    html: SafeString
    is_prose: bool = False


@dataclass
class Entry:
    stored: Event
    event: ev.Event
    name: str = ""
    summary: str = ""
    body: str = ""
    preamble: str = ""  # The tagged blocks that an app put above a prompt.
    failed: bool = False
    status: str = ""  # Of a call that has no result.
    change: float = 0  # In health.
    reply_fault: str = ""  # The evidence of a reflection on the reply that ended this turn.
    pause: float = 0  # Seconds since the event before, if that was long ago.
    steps_in: bool = False  # A person stops the agent with it, or says why they did.

    @property
    def reading(self) -> dict[str, Any]:
        return self.stored.reading or {}

    @property
    def reflected(self) -> bool:
        return bool(self.reply_fault or self.reading.get("reflection"))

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

    @property
    def prose(self) -> SafeString:
        return markup.markdown(self.body)

    @property
    def is_persons(self) -> bool:
        return isinstance(self.event, ev.Prompt) and self.event.is_persons

    @property
    def is_answer(self) -> bool:
        """The agent asked, and the output is what a person replied."""
        return self.action.kind is ActionKind.ASK and self.stored.data.get("ok") is True

    @cached_property
    def action(self) -> Action:
        return describe(self.stored.data.get("tool", ""), self.stored.data.get("args"))

    @cached_property
    def diff(self) -> list[markup.Line]:
        action = self.action
        if not action.edits or action.commands:
            patches = any(command.program == "apply_patch" for command in action.commands)
            return list(markup.patch(action.text)) if patches else []
        if not action.path:
            return list(markup.patch(max(map(_shown, self.args.values()), key=len)))
        [edit] = action.edits
        return list(markup.diff(edit.before or "", edit.after, edit.path))

    @property
    def arguments(self) -> list[Argument]:
        """Those that the command or the diff does not already show."""
        action = self.action
        shown = [
            action.text,
            *(text for edit in action.edits for text in (edit.before, edit.after)),
        ]
        found: list[Argument] = []
        for name, value in self.args.items():
            is_text, text = isinstance(value, str), _shown(value)
            if action.commands and text.strip() == action.text and not self.diff:
                found.insert(0, Argument("", markup.code(text, "bash")))
            elif self.diff and (text in shown or "\n" in text or value is False):
                continue
            elif is_text and name in _PROSE_KEYS:
                found.append(Argument(name, markup.markdown(text), is_prose=True))
            else:
                found.append(Argument(name, markup.code(text, "" if is_text else "json")))
        return found

    @property
    def output(self) -> SafeString:
        is_file = self.action.kind is ActionKind.READ and not self.failed
        language = self.action.path.rpartition(".")[2] if is_file else ""
        return markup.code(self.body, "diff" if self.body.startswith("diff --git") else language)

    @property
    def args(self) -> dict[str, Any]:
        args = self.stored.data.get("args")
        return args if isinstance(args, dict) else {} if args is None else {"input": args}


def entry_of(stored: Event, cwd: str) -> Entry:
    event = parse_event(stored.data)
    entry = Entry(stored, event)
    match event:
        case ev.ToolCall():
            entry.name, entry.summary = one_line(event.tool, 40), _subject(entry, cwd)
            entry.status = "Cancelled" if event.is_cancelled else "In background" * event.is_running
            entry.body = without_colour(event.output)
            entry.failed = event.ok is False and not entry.status
        case ev.Prompt():
            entry.name = _AUTHORS.get(event.by, "Prompt")
            entry.body = without_preamble(event.text) if event.is_persons else unframed(event.text)
            entry.preamble = event.text.rstrip().removesuffix(entry.body.rstrip()).strip()
            entry.summary = one_line(entry.body, SUMMARY_LENGTH)
        case ev.Message():
            entry.name, entry.body = "Agent", event.text
        case ev.Approval():
            entry.steps_in = event.status == "denied"
            entry.name = "Rejected" if entry.steps_in else f"Approval {event.status}"
            entry.summary = f"{one_line(event.tool, 40)} {_subject(entry, cwd)}".strip()
            entry.body = event.text
        case ev.SessionStart():
            entry.name = "Session started" if stored.seq == 1 else "Session details"
            details = event.host, event.model, event.branch, event.cwd
            entry.summary = one_line(" · ".join(filter(None, details)), SUMMARY_LENGTH)
        case ev.SessionEnd():
            entry.name, entry.summary = "Session ended", event.outcome or ""
        case ev.Stop() if event.error:
            entry.name, entry.summary, entry.failed = "API error", one_line(event.error), True
        case ev.Stop():
            entry.name = "Turn finished"
            entry.summary = "Background work is still running" if event.pending else ""
        case ev.Interrupt():
            entry.name, entry.steps_in = "Interrupted", True
        case ev.Compaction():
            entry.name = "Context compacted"
    return entry


def _subject(call: Entry, cwd: str) -> str:
    """A file is named from the work folder, as a line has no room for the way there."""
    action, args = call.action, call.args
    if action.commands:
        return one_line(action.text, SUMMARY_LENGTH)
    paths = [edit.path for edit in action.edits] or [action.path]
    files = ", ".join(path.removeprefix(f"{cwd}/") if cwd else path for path in paths)
    files = "." if cwd and files == cwd else files
    named = " in ".join(str(part) for part in (args.get("pattern"), files) if part)
    return one_line(named or _name(args) or (action.text if args else ""), SUMMARY_LENGTH)


def _name(args: dict[str, Any]) -> str:
    """Of a list of questions the first, and of a to-do list the item in hand."""
    if named := next((args[key] for key in _NAMING_KEYS if args.get(key)), None):
        return str(named)
    lists = (value for value in args.values() if isinstance(value, list))
    items = [item for each in lists for item in each if isinstance(item, dict)]
    in_hand = [item for item in items if item.get("status") == "in_progress"]
    return _name((in_hand or items)[0]) if items else ""


def _shown(value: Any) -> str:
    """Text as it is, since code is unreadable as a JSON string."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
