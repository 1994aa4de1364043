"""OpenCode's exports, of versions 1 and 2, and the database that they are made from."""

import re
import sqlite3
from collections.abc import Iterator
from typing import Any

from monitor.engine.ledger import Tokens
from monitor.hosts.logs.reader import Reader, unknown
from monitor.hosts.runtime.text import text_of
from monitor.lib.record import Record, unpacked

_BOOKKEEPING = frozenset(
    "agent agent-switched file location-switched model-switched patch reasoning retry shell skill "
    "snapshot step-start subtask synthetic system".split()
)
_PLACEHOLDER_TITLE = re.compile(r"^(?:New|Child) session - .*")
_REFUSED = re.compile(
    r"The user (?:rejected permission|declined).*?(?:feedback: (.*))?\Z", re.DOTALL
)
_REFUSED_BY_RULE = ("Permission denied", "This non-interactive run")
_CUT_SHORT = re.compile(
    r"\ATool execution (?:aborted|interrupted)|User aborted the command\s*</\w+>\s*\Z"
)
_SHELL_TAGS = re.compile(r"\A<shell .*>\n|\n</shell>\Z")


class OpenCode(Reader):
    name = "opencode"

    @staticmethod
    def recognises(record: Record) -> bool:
        return bool(record.get("info.id")) and "messages" in record.fields

    def read(self, record: Record) -> None:
        info = record.record("info")
        self.session = info.text("id")
        self.describe(
            parent=info.text("parentID"),
            title=_PLACEHOLDER_TITLE.sub("", info.text("title")),
            cwd=info.text("directory", "location.directory"),
        )
        for number, fields in enumerate(record.items("messages"), 1):
            with self.item(f"message {number}"):
                message = Record(fields)
                self.time = message.time("info.time.created", "time.created")
                if (
                    0
                    < message.count("info.time.created", "time.created")
                    < info.count("time.created")
                ):
                    continue  # A fork's copy of its original's message, under a new id.
                if message.get("info"):
                    self._version_1(message.record("info"), message.records("parts"))
                else:
                    self._version_2(message)

    def _version_1(self, info: Record, parts: list[Record]) -> None:
        by_user, model = info.keyword("role") == "user", info.text("modelID")
        written, added = [], []
        for part in parts:
            match kind := part.keyword("type"):
                case "text" if by_user and part.flag("synthetic"):
                    added.append(part.text("text"))
                case "text" if part.flag("synthetic") or info.get("summary") is True:
                    pass
                case "text" if by_user:
                    written.append(part.text("text"))
                case "text":
                    if part.get("time.end") or not part.get("time"):  # Or it is still growing.
                        self.message(part.text("text"))
                case "tool":
                    self._call(part.text("id", "callID"), part, info.text("id"))
                case "step-finish":
                    self.usage(part.text("id") or self.unique("step"), _tokens(part), model)
                case "compaction":
                    self.add("compaction")
                case _ if kind not in _BOOKKEEPING:
                    self.skip(f"message {info.text('id')}", unknown(kind))
        self.prompt("\n".join(written or added), None if written else "host")
        if not any(part.keyword("type") == "step-finish" for part in parts):
            self.usage(info.text("id"), _tokens(info), model)
        if info.keyword("finish") == "stop" and info.get("summary") is not True:
            self.add("stop")
        elif (error := info.text("error.name")) == "MessageAbortedError":
            self.interrupt()
        elif error and error != "ContextOverflowError":  # After that, it compacts and goes on.
            self.stop(info.text("error.data.message") or error)

    def _version_2(self, message: Record) -> None:
        kind, message_id = message.keyword("type"), message.text("id")
        if kind == "user":
            self.prompt(message.text("text"))
        elif kind == "assistant":
            for part in message.records("content"):
                if part.keyword("type") == "tool":
                    self._call(f"{message_id}:{part.text('id')}", part, message_id)
                elif part.keyword("type") == "text" and message.get("time.completed"):
                    self.message(part.text("text"))
        elif kind == "compaction":
            self.add("compaction")
        elif kind == "idle" and message.keyword("outcome") == "interrupted":
            self.interrupt()
        elif kind == "idle":
            self.stop(message.text("error.message"))
        elif kind == "synthetic" and message.get("metadata.shellID"):
            self._shell_ended(message.record("metadata"), message.text("text"))
        elif kind not in _BOOKKEEPING:
            raise unknown(kind)
        self.usage(message_id, _tokens(message), message.text("model.id"))

    def _shell_ended(self, shell: Record, text: str) -> None:
        state, name, output = (
            shell.keyword("state"),
            shell.text("shellID"),
            _SHELL_TAGS.sub("", text),
        )
        if state == "cancelled":
            self.task_ended(name, output, status=state)
        else:
            self.task_ended(name, output, ok=state == "completed" and not shell.count("exit"))

    def _call(self, call: str, part: Record, batch: str) -> None:
        state = part.record("state")
        if (status := state.keyword("status")) not in ("completed", "error"):
            return
        began = part.count("state.time.start", "time.ran")
        ended = part.count("state.time.end", "time.completed")
        self.time = part.time("state.time.end", "time.completed") or self.time
        self.call_began(call, part.text("tool", "name"), state.get("input"), batch)
        output = state.output("error.message", "error", "output", "content")
        text = output if isinstance(output, str) else ""
        if shown := state.records("attachments"):
            output = text_of(
                [output, *({"type": "image", "url": each.get("url")} for each in shown)]
            )
        if status == "error" and (refusal := _REFUSED.match(text)):
            self.call_rejected(call, refusal[1] or "", output)
        elif state.get("error.type") == "permission.rejected" and not text.startswith(
            _REFUSED_BY_RULE
        ):
            self.call_rejected(call, text, output)
        elif _CUT_SHORT.search(text):
            self.call_ended(call, output, None, status="cancelled")
        elif state.keyword("metadata.status") == "running" and state.get("metadata.shellID"):
            self.task_began(call, state.text("metadata.shellID"), output)
        else:
            ok = status == "completed" and state.exited_well("metadata.exit") is not False
            self.call_ended(
                call, output, ok, duration_ms=ended - began if 0 < began <= ended else None
            )


def _tokens(record: Record) -> Tokens:
    tokens = record.record("tokens")
    output = tokens.count("output") + tokens.count("reasoning")
    cached = tokens.count("cache.read"), tokens.count("cache.write")
    return Tokens(tokens.count("input"), output, *cached)


def exports(database: sqlite3.Connection, tables: set[str]) -> Iterator[dict[str, Any]]:
    """Each session as the host would export it. Version 2 takes over the sessions of version 1."""
    done = set()
    for table, messages in (("session_v2", _messages_2), ("session", _messages_1)):
        if table not in tables:
            continue
        columns = "id, parent_id AS parentID, title, directory, time_created"
        query = f"SELECT {columns} FROM {table} ORDER BY time_updated DESC"  # noqa: S608
        for session in database.execute(query).fetchall():
            if session["id"] not in done and (found := messages(database, session["id"])):
                done.add(session["id"])
                info = dict(session, time={"created": session["time_created"]})
                yield {"info": info, "messages": found}


def _messages_1(database: sqlite3.Connection, session: str) -> list[Any]:
    messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    parts = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
    return [
        {"info": _whole(row), "parts": [*map(_whole, database.execute(parts, [row["id"]]))]}
        for row in database.execute(messages, [session]).fetchall()
    ]


def _messages_2(database: sqlite3.Connection, session: str) -> list[Any]:
    query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    return [*map(_whole, database.execute(query, [session]))]


def _whole(row: sqlite3.Row) -> Any:
    """A row keeps some fields in columns, and the rest as JSON."""
    columns = dict(row)
    data = unpacked(columns.pop("data"))
    return data | columns if isinstance(data, dict) else data
