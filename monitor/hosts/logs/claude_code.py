"""Claude Code's transcripts, and what it prints with `--output-format stream-json`."""

import re
from collections.abc import Callable
from typing import Any

from monitor.engine.ledger import Tokens
from monitor.engine.text import OPEN
from monitor.hosts.logs.reader import Reader, unknown
from monitor.hosts.runtime import claude_records as records
from monitor.lib.record import Record

_TURNS = ("user", "assistant", "system")
_BOOKKEEPING = frozenset(
    "agent-color agent-name agent-setting ai-title api-request api-request-blob "
    "api-request-route api-request-shape atis-latch attachment attribution-snapshot "
    "bridge-session call-started content-replacement cost-state custom-title "
    "file-history-delta file-history-snapshot last-prompt mode permission-mode pr-link "
    "progress queue-operation rate_limit_event relocated result stream_event summary tag "
    "tool_progress tool_use_summary tools-used worktree-state".split()
)
_TITLES = ("custom-title", "ai-title", "summary")  # Best first.
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]+)")


class ClaudeCode(Reader):
    name = "claude-code"
    interleaves = True

    def __init__(self, skipped: Callable[[str], None]) -> None:
        super().__init__(skipped)
        self._seen: dict[str, str] = {}  # The session of each line.
        self._titles: list[tuple[str, str, str, str]] = []
        self._sidechains: dict[str, str] = {}
        self._began: dict[str, str] = {}  # When each reply did.
        self._scheduled: set[str] = set()
        self._notices: list[str] = []  # Queued for the agent, which has yet to see them.
        self._forks: dict[str, bool] = {}  # Whether each is still in its copied history.
        self._replied: set[str] = set()  # The sessions with a reply to their latest prompt.
        # By session, when the agent last spoke with no call open: a turn's end, if no more comes.
        self._answered: dict[str, str | None] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.keyword("type")
        marked = record.get("sessionId", "session_id", "leafUuid", "snapshot")
        return bool(marked) and (kind in _TURNS or kind in _BOOKKEEPING)

    def read(self, record: Record) -> None:
        kind = record.keyword("type")
        if kind in _TITLES and (title := record.text("customTitle", "aiTitle", "summary")):
            self._titles.append((kind, record.text("leafUuid"), record.text("sessionId"), title))
        # What a person types while the agent works is attached to its next request.
        if kind in _TURNS or record.keyword("attachment.type") == "queued_command":
            self._read_turn(record, kind)
        elif kind not in _BOOKKEEPING:
            raise unknown(kind)
        elif kind == "queue-operation":
            self._notices.append(record.prose("content"))
        elif kind == "progress" and record.keyword("data.message.type") == "assistant":
            self._subagent_reply(record)
        elif kind in ("cost-state", "result"):
            self._total(record, kind)

    def finish(self) -> None:
        for session in list(self._answered):
            self.session = session
            self._end_answered_turn()
        latest_first = reversed(self._titles)
        for _, line, session, title in sorted(latest_first, key=lambda t: _TITLES.index(t[0])):
            # A summary names the line that it leads up to, which is often in another file.
            self.session = self._seen.get(line, "") if line else session
            self.describe(title=title)

    def _read_turn(self, record: Record, kind: str) -> None:
        line = record.text("uuid")
        if line and line in self._seen:  # Resuming a session can write its history again.
            return
        self._enter_session(record)
        self._seen[line] = self.session
        if self._is_copy(record):
            return
        results = _blocks(record, "tool_result") if kind == "user" else []
        if results and not (self.session in self._events or self.session in self._replied):
            return  # A session that starts from a plan opens with the last line of the one before.
        for result in results:  # A call comes before the move that it made.
            with self.item("a tool result"):
                self._result(result, record)
        if kind == "user" and not results:
            self._user(record)
            return
        self._locate(record)
        if kind == "assistant":
            self._reply(record)
        elif kind == "attachment":
            self._prompt(_typed(record.prose("attachment.prompt")), record.record("attachment"))
        elif (subtype := record.keyword("subtype")) == "compact_boundary":
            self.add("compaction")
        elif subtype in ("stop_hook_summary", "turn_duration") and self.session in self._replied:
            self.time = self._answered.pop(self.session, self.time)
            self.stop()

    def _enter_session(self, record: Record) -> None:
        main = record.text("sessionId", "session_id")
        subagent = record.text("parent_tool_use_id")
        if record.flag("isSidechain"):
            # Early versions give a subagent no id, so it is named by its first line.
            line = record.text("uuid")
            first = self._sidechains.get(record.text("parentUuid"), line)
            subagent = self._sidechains[line] = record.text("agentId") or first
        self.session = f"{main}:{subagent}" if subagent else main
        self.time = record.time("timestamp")
        if subagent:
            self.describe(agent=record.text("attributionAgent"), parent=main)

    def _locate(self, record: Record) -> None:
        self.move(record.text("cwd"), record.text("gitBranch"))

    def _is_copy(self, record: Record) -> bool:
        """A fork opens with its origin's history, in which only the replies may be marked."""
        if origin := records.copied_from(record.fields):
            self.forget()
            self.describe(forked_from=origin)
            self._answered.pop(self.session, None)
            self._forks[self.session] = True
        elif self._forks.get(self.session) and (
            record.keyword("type") == "assistant" or _text(record)
        ):
            self._forks[self.session] = False
        return self._forks.get(self.session, False)

    def _reply(self, record: Record) -> None:
        message = record.record("message")
        if message.text("model") == "<synthetic>":  # The host's own notices.
            if record.flag("isApiErrorMessage"):
                self._answered.pop(self.session, None)
                self.stop(error=record.text("error") or "unknown")
            return
        while self._notices:
            self._task_ended(records.task_notified(self._notices.pop(0)))
        calls = _blocks(record, "tool_use")
        for call in calls:
            tool, args = call.text("name"), call.get("input")
            self.call_began(call.text("id"), tool, args, message.text("id"))
            self._scheduled.add(records.scheduled_prompt(tool, args))
        self.message(text := message.prose("content"))
        self._usage(record)
        self._replied.add(self.session)
        self._answered.pop(self.session, None)
        if text and not calls and message.keyword("stop_reason") != "tool_use":
            self._answered[self.session] = self.time

    def _usage(self, record: Record) -> None:
        """A reply takes a line for each block, and the last has its final counts."""
        usage, reply = record.record("message.usage"), record.text("message.id")
        tokens = Tokens(
            usage.count("input_tokens"),
            usage.count("output_tokens"),
            usage.count("cache_read_input_tokens"),
            usage.count("cache_creation_input_tokens"),
        )
        began = self._began.setdefault(reply, record.text("timestamp", "uuid"))
        self.usage(
            reply or self.unique(record.text("uuid")),
            tokens,
            record.text("message.model"),
            reply_key=records.reply_key(reply, began) if reply and began else None,
            **records.billing(usage.fields),
        )

    def _subagent_reply(self, record: Record) -> None:
        """Some versions keep a subagent's replies only as progress of the call that began it."""
        self._enter_session(record)
        if not self._is_copy(record):
            parent = record.text("sessionId")
            self.session = f"{parent}:{record.text('data.agentId', 'parentToolUseID')}"
            self.describe(parent=parent)
            self._locate(record)
            self._usage(record.record("data.message"))

    def _total(self, record: Record, kind: str) -> None:
        self.session = record.text("sessionId", "session_id")
        # A fork's total includes its origin's.
        cost = None if self.session in self._forks else records.reported_cost(record.fields)
        if kind == "result":
            self._answered.pop(self.session, None)
            self.stop(reported_cost=cost)
        elif self.session in self._events:  # The host writes it as it exits.
            self._end_answered_turn()
            self.add("session_end", reported_cost=cost)

    def _result(self, result: Record, record: Record) -> None:
        call, text = result.text("tool_use_id"), result.prose("content")
        output, failed = result.output("content"), result.flag("is_error")
        tool, args = self.open_call(call)
        self._answered.pop(self.session, None)
        if failed and (words := records.rejection(text, record.fields)) is not None:
            self.call_rejected(call, words, output)
        elif failed and records.is_cancelled(text, record.fields):
            self.call_ended(call, output, None, status="cancelled")
        elif task := records.task_begun(record.get("toolUseResult", "tool_use_result"), text):
            self.task_began(call, task, output)
        else:
            self.call_ended(call, output, None if failed is None else not failed)
            if not failed:
                self._task_ended(records.task_fetched(tool, args, text))

    def _user(self, record: Record) -> None:
        if record.prose("message.content").startswith(records.INTERRUPTED):
            self._answered.pop(self.session, None)
            self.interrupt()
        self._end_answered_turn()
        self._locate(record)
        self._prompt(_text(record), record)

    def _prompt(self, text: str, record: Record) -> None:
        if not text:
            return
        self._task_ended(records.task_notified(text))
        self._replied.discard(self.session)
        source, is_scheduled = record.text("promptSource"), text.strip() in self._scheduled
        is_hosts = record.flag("isMeta") or records.is_hosts(
            text, source, is_scheduled=is_scheduled
        )
        if is_hosts and OPEN in text and text.startswith("Stop hook"):
            text = text[text.index(OPEN) :]
        self.prompt(text, "host" if is_hosts else None)

    def _task_ended(self, ending: tuple[str, dict[str, Any]] | None) -> None:
        if ending:
            self.task_ended(ending[0], **ending[1])

    def _end_answered_turn(self) -> None:
        """Few logs say `end_turn`, and only those of hosts with a stop hook record the stop."""
        if self.session in self._answered:
            now, self.time = self.time, self._answered.pop(self.session)
            self.stop()
            self.time = now


def _blocks(record: Record, kind: str) -> list[Record]:
    return [block for block in record.blocks("message.content") if block.keyword("type") == kind]


def _text(record: Record) -> str:
    """What a record says to the agent in the user's name."""
    if record.keyword("type") != "user" or record.flag("isCompactSummary"):
        return ""
    texts = [_typed(block.text("text")) for block in record.blocks("message.content")]
    # Reminders ride along with what a person typed.
    typed = [text for text in texts if not text.lstrip().startswith("<system-reminder")]
    return "\n".join(filter(None, typed if any(typed) else texts))


def _typed(text: str) -> str:
    opening = text.lstrip()
    if not opening.startswith("<command-"):
        return "" if opening.startswith(records.LOCAL) else text
    # The host's own commands, such as /clear, open with their name and mostly have no arguments.
    command = _COMMAND.findall(text)
    return " ".join(command) if command[1:] or opening.startswith("<command-message") else ""
