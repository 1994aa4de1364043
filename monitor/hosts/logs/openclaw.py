"""OpenClaw's sessions: its JSON Lines files, and the database that later versions keep them in."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

import zstandard

from monitor.engine.ledger import Tokens
from monitor.hosts.logs.reader import Reader, unknown
from monitor.lib.record import Record, unpacked

_BOOKKEEPING = frozenset(
    "branch_summary custom custom_message label leaf model_change reset session_info "
    "thinking_level_change".split()
)
_COUNTS = ("input", "output", "cacheRead", "cacheWrite")
_HOSTS_INPUT = ("inter_session", "internal_system")
_SCHEDULED = re.compile(r"\[cron:|\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md")
_SKIPPED = "Skipped due to queued user message"


class OpenClaw(Reader):
    name = "openclaw"

    def __init__(self, skipped: Callable[[str], None]) -> None:
        super().__init__(skipped)
        self._forked_at = ""
        # Commands in the background. No turn waits for them, and only a poll tells of their end.
        self._jobs: dict[str, tuple[str, Any]] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.keyword("type") == "session" and bool(record.get("id"))

    def read(self, record: Record) -> None:
        kind = record.keyword("type")
        self.time = record.time("timestamp")
        if kind == "session":
            self.session = record.text("id")
            self.describe(cwd=record.text("cwd"), profile="orchestrator")
            self._forked_at = (record.get("parentSession") and self.time) or ""
        elif self.time and self.time < self._forked_at:
            return  # A fork's copy of its original's entry.
        elif kind == "message":
            self._message(record.text("id"), record.record("message"))
        elif kind == "compaction":
            self.add("compaction")
        elif kind not in _BOOKKEEPING:
            raise unknown(kind)

    def _message(self, entry: str, message: Record) -> None:
        match message.keyword("role"):
            case "user":
                text = message.prose("content")
                is_hosts = message.keyword("provenance.kind") in _HOSTS_INPUT or _SCHEDULED.match(
                    text
                )
                self.prompt(text, "host" if is_hosts else None)
            # The host notes what it sent to a chat as a reply of its own.
            case "assistant" if message.keyword("provider") not in ("openclaw", "clawdbot"):
                self._reply(entry, message)
            case "toolresult":
                self._result(message.text("toolCallId"), message)

    def _result(self, call: str, result: Record) -> None:
        tool, status = self.open_call(call)[0], result.keyword("details.status")
        failed = result.flag("isError") or status in ("error", "failed")
        ok = not failed and result.exited_well("details.exitCode") is not False
        output, job = result.output("content"), result.text("details.sessionId")
        if tool == "exec" and status == "running":
            self._jobs[job] = self.open_call(call)
            self.call_ended(call, output, None, status="running")
        elif tool == "process" and status in ("completed", "failed") and job in self._jobs:
            tool, args = self._jobs.pop(job)
            output = result.text("details.aggregated") or output
            self.add("tool_call", f"result:{job}", tool=tool, args=args, ok=ok, output=output)
        elif failed and result.prose("content").startswith(_SKIPPED):
            self.call_ended(call, output, None, status="cancelled")
        else:
            self.call_ended(
                call, output, ok, duration_ms=result.count("details.durationMs") or None
            )

    def _reply(self, entry: str, message: Record) -> None:
        reply, usage = message.text("responseId") or entry, message.record("usage")
        for block in message.blocks("content"):
            if block.keyword("type") == "toolcall":
                self.call_began(block.text("id"), block.text("name"), block.get("arguments"), reply)
        self.message(message.prose("content"))
        self.usage(
            self.unique(reply),
            Tokens(*map(usage.count, _COUNTS)),
            message.text("model"),
            cache_write_1h_tokens=usage.count("cacheWrite1h") or None,
        )
        match message.keyword("stopReason"):
            case "stop":
                self.add("stop")
            case "error":
                self.stop(message.text("errorMessage") or "error")
            case "aborted":
                self.interrupt()


def entries(database: sqlite3.Connection, tables: set[str]) -> Iterator[Any]:
    """The lines that the files of all its sessions would hold."""
    if "transcript_events" not in tables:
        return
    for row in map(
        dict, database.execute("SELECT * FROM transcript_events ORDER BY session_id, seq")
    ):
        try:
            packed = row.get("event_zstd")
            yield unpacked(zstandard.decompress(packed).decode() if packed else row["event_json"])
        except (zstandard.ZstdError, UnicodeError):
            yield None  # Reported like any other record that is not an object.
