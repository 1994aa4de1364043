"""Gemini CLI's chats: one JSON document, or JSON Lines that repeat a message as it grows."""

import re
from collections.abc import Callable

from monitor.hosts.logs.reader import Reader, split_prompt, unknown
from monitor.hosts.runtime import gemini_cli as host
from monitor.lib.record import Record

_FINISHED = ("success", "error", "cancelled")
_WORK_FOLDER = re.compile(r"Workspace Directories:\W*?\n\s*- (.+)")
_HOOKS_TEXT = re.compile(r"<hook_context>.*?</hook_context>", re.DOTALL)


class GeminiCli(Reader):
    name = "gemini-cli"

    def __init__(self, skipped: Callable[[str], None]) -> None:
        super().__init__(skipped)
        self._seen: set[str] = set()
        self._has_answered = False  # The latest reply calls nothing, so it ends its turn.

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.fields.keys() >= {"sessionId", "projectHash"}

    def read(self, record: Record) -> None:
        if self.recognises(record) and record.text("sessionId") != self.session:
            self.finish()
            self.session, self._seen = record.text("sessionId"), set()
        if self.recognises(record) or any(name.startswith("$") for name in record.fields):
            for number, fields in enumerate(record.items("messages", "$set.messages"), 1):
                with self.item(f"message {number}"):
                    self._message(Record(fields))
        else:
            self._message(record)

    def finish(self) -> None:
        if self._has_answered:
            self.stop()
        self._has_answered = False

    def _message(self, message: Record) -> None:
        kind, text = message.keyword("type"), _words(message)
        is_first, is_new = not self._seen, self._is_new(message.text("id"))
        if kind == "user" and is_new:
            self.finish()
        self.time = message.time("timestamp") or self.time
        if kind == "gemini":
            self._reply(message, text, is_new=is_new)
        elif kind not in ("user", "info", "warning", "error"):
            raise unknown(kind)
        elif not is_new:
            return
        elif kind == "user":
            self._said(text)
        elif text == host.INTERRUPTED:
            self.interrupt()
        elif host.API_ERROR in text:
            self.stop(text)
        elif is_first:  # A chat with nothing but notices is a session too.
            self.add("session_start")

    def _said(self, text: str) -> None:
        if text.startswith("<session_context>"):
            self.describe(cwd=folder[1] if (folder := _WORK_FOLDER.search(text)) else "")
        elif text.startswith("<state_snapshot>"):
            self.add("compaction")
        else:
            self.prompt(_HOOKS_TEXT.sub("", text), "host" if text.startswith("System: ") else None)

    def _reply(self, reply: Record, text: str, *, is_new: bool) -> None:
        name, calls, tokens = reply.text("id"), reply.records("toolCalls"), reply.record("tokens")
        if is_new or calls:
            self._has_answered = bool(text.strip()) and not calls
        if text.strip() and self._is_new(f"text:{name}"):
            self.message(text)
        output = tokens.count("output") + tokens.count("thoughts")
        counts = split_prompt(tokens.count("input"), output, tokens.count("cached"), 0)
        self.usage(name, counts, reply.text("model"))
        for call in calls:
            if call.keyword("status") in _FINISHED and self._is_new(f"{name}:{call.text('id')}"):
                self._call(call, batch=name)

    def _call(self, call: Record, batch: str) -> None:
        name, tool = call.text("id"), call.text("name")
        self.time = call.time("timestamp") or self.time
        self.call_began(name, tool, call.get("args"), batch)
        result = host.logged_result(tool, call.keyword("status"), call.get("result"))
        output = _HOOKS_TEXT.sub("", result.pop("output")).rstrip()
        if "words" in result:
            self.call_rejected(name, result["words"], output)
        else:
            self.call_ended(name, output, result.pop("ok", None), **result)

    def _is_new(self, name: str) -> bool:
        is_new = name not in self._seen
        self._seen.add(name)
        return is_new


def _words(message: Record) -> str:
    parts = (part for part in message.blocks("content") if not part.get("thought"))
    return "\n".join(filter(None, (part.text("text") for part in parts)))
