"""Turns a hook's payload into events, in the ways that the hosts have in common."""

from __future__ import annotations

import time

from monitor.hosts.runtime import transcript
from monitor.hosts.runtime.disk import digest
from monitor.hosts.runtime.places import checkout_of, surroundings
from monitor.hosts.runtime.text import OPEN, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from monitor.hosts.runtime.notes import Notes

STOPS = ("Stop", "SubagentStop", "AfterAgent")


def session_of(payload: dict[str, Any]) -> str:
    return ":".join(filter(None, [payload["session_id"], payload.get("agent_id")]))


class Adapter:
    host: str
    handlers: dict[str, str]  # The hooks to register, each with the name of its method.
    carriers: tuple[str, ...]  # The hooks whose answer can add to the agent's context.
    marks: tuple[bytes, ...]  # Transcript lines with none of these are not worth parsing.

    def __init__(self, payload: dict[str, Any], notes: Notes) -> None:
        self.payload, self.notes = payload, notes
        self.hook: str = payload["hook_event_name"]
        self.session = session_of(payload)
        self.is_subagent = self.session != payload["session_id"]
        self.events: list[dict[str, Any]] = []
        self.unread = 0  # The transcript's records that were too far back.

    @staticmethod
    def accepted(payload: dict[str, Any]) -> dict[str, Any] | None:
        """The payload in the common shape, or None if another host sent it."""
        return payload

    def collect(self) -> None:
        if not self.notes.start:
            self.describe()
        self.moment = digest(self.payload, self.notes.offset)  # For what the transcript tells.
        self.follow_transcript()
        # A hook that is registered twice is run twice, with nothing happening in between.
        self.moment = digest(self.payload, self.notes.progress)
        if self.moment not in self.notes.hooks:
            self.notes.hooks.append(self.moment)
            getattr(self, self.handlers[self.hook])()
        if self.hook not in (*STOPS, "SessionEnd") and self._checkout() != self.notes.checkout:
            self.describe()

    def emit(self, kind: str, event_id: str = "", **fields: Any) -> None:
        event_id = event_id or f"{kind}:{self.moment}:{digest(fields)}"
        seconds, fraction = divmod(time.time(), 1)
        now = time.strftime(f"%Y-%m-%dT%H:%M:%S.{int(fraction * 1000):03}Z", time.gmtime(seconds))
        event = {"session": self.session, "type": kind, "id": event_id, "time": now}
        self.events.append(event | shortened(fields))
        if kind in ("prompt", "tool_call", "approval", "stop", "interrupt"):
            self.notes.in_turn = kind not in ("stop", "interrupt")

    def answer(self, text: str) -> dict[str, Any]:
        if self.hook in STOPS:
            return {"decision": "block", "reason": text}
        return {"hookSpecificOutput": {"hookEventName": self.hook, "additionalContext": text}}

    def after_stop(self, resumed_with: str) -> None:
        if resumed_with:
            self.emit("prompt", text=resumed_with, by="cogneti")
        elif self.is_subagent:
            self.emit("session_end")

    # Hooks

    def on_start(self) -> None:
        self.describe(always=not self.events)
        if self.payload.get("source") == "compact":
            self.on_compaction()

    def on_prompt(self) -> None:
        self.prompt(self.payload["prompt"])

    def on_permission(self) -> None:
        self.ask(self.payload["tool_name"], self.payload["tool_input"])

    def on_compaction(self) -> None:
        if not self.notes.compacted:  # Two hooks tell of one compaction.
            self.emit("compaction")
        self.notes.compacted = True

    def on_stop(self, **fields: Any) -> None:
        text = (self.payload.get("last_assistant_message") or "").strip()
        if text and digest(text) != self.notes.said:
            self.notes.ahead = digest(text)
            self.emit("message", text=text)
        self.notes.said, self.notes.asked = "", {}
        self.emit("stop", **fields)

    def on_interrupt(self) -> None:
        self.interrupt()

    def on_end(self, **fields: Any) -> None:
        self.notes.forget_arguments()
        self.emit("session_end", **fields)

    # Events

    def describe(self, *, always: bool = False) -> None:
        """Reports where the session works, if any of that has changed."""
        self.notes.checkout = self._checkout()
        start = self.notes.start | surroundings(self.notes.checkout[0]) | {"host": self.host}
        if self.is_subagent:
            start["parent"] = self.payload["session_id"]
        for field, name in (("model", "model"), ("agent", "agent_type")):
            if isinstance(value := self.payload.get(name), str):
                start[field] = value
        if always or start != self.notes.start:
            # A return to an earlier branch is no repeat of the first visit.
            self.notes.moves += bool(self.notes.start) and start != self.notes.start
            self.notes.start = start
            self.emit("session_start", f"start:{digest(start, self.notes.moves)}", **start)

    def _checkout(self) -> list[str]:
        return checkout_of(self.payload.get("cwd") or self.notes.folder, self.notes.folder)

    def prompt(self, text: str, by: str | None = None) -> None:
        self.describe()
        self.notes.said, self.notes.compacted = "", False
        self.emit("prompt", text=text, by="cogneti" if text.startswith(OPEN) else by)

    def interrupt(self, event_id: str = "") -> None:
        self.notes.said, self.notes.asked = "", {}
        self.emit("interrupt", event_id)

    def call(self, call_id: str, tool: str, args: Any, **result: Any) -> None:
        self.notes.calls.append(call_id)
        self.notes.compacted = False
        self.emit("tool_call", f"call:{call_id}", tool=tool, args=args, **result)

    def reject(self, call_id: str, tool: str, args: Any, words: str = "", **result: Any) -> None:
        """A person said no. A rule's or a hook's refusal is a failed call."""
        self.withdraw(tool, args)
        request = {"tool": tool, "args": args, "text": words or None}
        self.emit("approval", f"denied:{call_id}", status="denied", **request)
        self.call(call_id, tool, args, status="cancelled", **result)

    def task_began(self, call_id: str, tool: str, args: Any, task: str, **result: Any) -> None:
        """A call goes on in the background, under the name `task`."""
        self.notes.tasks[task] = shortened({"tool": tool, "args": args})
        self.call(call_id, tool, args, status="running", **result)

    def task_ended(self, task: str, **result: Any) -> None:
        """Only the first word of a task's end counts."""
        if made := self.notes.tasks.pop(task, None):
            self.emit("tool_call", f"result:{task}", **made, **result)

    def ask(self, tool: str, args: Any) -> None:
        self.notes.asked[_subject(tool, args)] = request = shortened({"tool": tool, "args": args})
        self.emit("approval", status="requested", **request)

    def is_asked(self, tool: str, args: Any) -> bool:
        return _subject(tool, args) in self.notes.asked

    def withdraw(self, tool: str, args: Any) -> None:
        self.notes.asked.pop(_subject(tool, args), None)

    def settle(self, tool: str, args: Any, status: str) -> None:
        """No hook tells how a person answered, but the call's fate does."""
        if request := self.notes.asked.pop(_subject(tool, args), None):
            self.emit(
                "approval", f"{status}:{digest(self.payload, request)}", status=status, **request
            )

    def say(self, message_id: str, text: str) -> None:
        if not (text := text.strip()):
            return
        if digest(text) != self.notes.ahead:
            self.notes.said = digest(text)
            self.emit("message", f"message:{message_id}", text=text)
        self.notes.ahead = ""

    def use(self, reply_id: str, **usage: Any) -> None:
        if (progress := digest(reply_id, usage)) != self.notes.progress:  # Logs repeat it.
            self.notes.progress = progress
            self.emit("usage", f"usage:{reply_id}", **usage)

    # The transcript

    def transcript_path(self) -> str:
        return str(self.payload.get("agent_transcript_path") or self.payload["transcript_path"])

    def own(self, records: list[Any]) -> list[Any]:
        """Without those that a fork copied from another session."""
        return records

    def read(self, record: dict[str, Any]) -> None:
        raise NotImplementedError

    def follow_transcript(self) -> None:
        path = self.transcript_path() if self.payload.get("transcript_path") else ""
        if self.notes.offset is None:  # What a resumed session did earlier is for `import`.
            self.notes.offset = transcript.size(path) if self.hook == "SessionStart" else 0
        self.unread += transcript.count_skipped(path, self.notes.offset, self.marks)
        records, self.notes.offset = transcript.records(path, self.notes.offset, self.marks)
        for record in self.own(records):
            try:  # noqa: SIM105
                self.read(record)
            except (LookupError, TypeError, AttributeError):  # Hosts change their logs freely.
                pass


def _subject(tool: str, args: Any) -> str:
    """What a request for approval has in common with its call, as they share no id."""
    named = args if isinstance(args, dict) else {}
    path = str(named.get("file_path", "")).rpartition("/")[2]
    return digest(named.get("command") or path or tool)
