"""Codex's rollouts."""

import re
from collections.abc import Callable
from typing import Any

from monitor.hosts.logs.reader import Reader, split_prompt, unknown
from monitor.hosts.runtime.codex_calls import Calls
from monitor.lib.errors import CognetiError
from monitor.lib.record import Record, unpacked

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_BOOKKEEPING = frozenset(
    "additional_tools agent_message compaction compaction_summary compaction_trigger "
    "configuration_update context_compaction ghost_snapshot image_generation_call "
    "inter_agent_communication inter_agent_communication_metadata realtime_item reasoning "
    "dynamic_tools_updated security_risk_score state tool_search_call tool_search_output "
    "web_search_call world_state".split()
)
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
# The host writes these in the user's name.
_NOT_TYPED = re.compile(r"\s*(?:# AGENTS\.md instructions|</?[a-z_]+[ >].*(?<=>)\s*\Z)", re.DOTALL)
_PREAMBLE = re.compile(
    r"(?:(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output)\b.*\n)+"
    r"Output:\n?)+"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")


class Codex(Reader):
    name = "codex"
    _tier: str

    def __init__(self, skipped: Callable[[str], None]) -> None:
        super().__init__(skipped)
        self._begin(Record({}))

    @staticmethod
    def recognises(record: Record) -> bool:
        is_bare_header = record.fields.keys() >= {"id", "timestamp", "instructions"}
        return is_bare_header or record.keyword("type") == "session_meta"

    def read(self, record: Record) -> None:
        self.time = record.time("timestamp") or self.time
        # The first versions wrote headers and items with no envelope.
        kind, payload = record.keyword("type", "record_type"), record.record("payload") or record
        if self.recognises(record):
            self._header(payload)
        elif self._is_inherited(kind, payload):
            return
        elif kind == "turn_context":
            self._model = payload.text("model")
            self._tier = payload.text("service_tier") or self._tier
            self.move(payload.text("cwd"), "")
        elif kind == "event_msg":
            self._notice(payload)
        elif kind == "token_usage_record":
            self._has_usage_records = True
            self._count(payload.text("response_id"), _counts(payload.record("usage")))
        elif kind == "compacted":
            self.add("compaction")
        else:
            self._item(payload.keyword("type") if kind == "response_item" else kind, payload)

    def finish(self) -> None:
        self._end_answered_turn()

    def _begin(self, header: Record) -> None:
        self._marks_turns = False
        self._answered: list[str | None] = []  # The time of a reply that nothing has followed.
        self._thread = header.text("id")
        self._is_copy = bool(header.get("forked_from_id", "source.subagent"))
        self._inheriting = self._has_usage_records = False
        self._model = self._prompt = self._error = self._tier = ""
        self._calls = Calls({})
        self._totals = [0] * len(_COUNTS)
        self._outcomes: dict[str, bool] = {}

    def _header(self, header: Record) -> None:
        if header.text("id") == self._thread:
            return
        if self._is_copy:  # A fork goes on with its parent's header and history.
            self._inheriting = True
            return
        self._end_answered_turn()
        self._begin(header)
        parent = header.text("parent_thread_id", "source.subagent.thread_spawn.parent_thread_id")
        main = header.text("session_id")
        main = parent if main in ("", self._thread) else main
        self.session = f"{main}:{self._thread}" if parent else self._thread
        self.describe(
            parent=parent if parent in ("", main) else f"{main}:{parent}",
            agent=header.text("agent_role", "source.subagent.thread_spawn.agent_role"),
            commit=header.text("git.commit_hash"),
        )
        self.move(header.text("cwd"), header.text("git.branch"))

    def _is_inherited(self, kind: str, payload: Record) -> bool:
        """Copied lines get new timestamps, but a turn's id still tells when it began."""
        if self._inheriting and (kind == "turn_context" or payload.get("type") == "task_started"):
            turn, thread = _UUID7.match(payload.text("turn_id")), _UUID7.match(self._thread)
            self._inheriting = bool(turn and thread and turn[0] < thread[0])
        return self._inheriting

    def _notice(self, notice: Record) -> None:
        """Most notices only repeat an item, for the host's own display."""
        match notice.keyword("type"), notice.keyword("item.type"):
            case "user_message", _:
                self._ask(notice.text("message"))
            case "item_completed", "usermessage":
                self._ask(notice.prose("item.content"))
            case "item_completed", _ if status := notice.keyword("item.status"):
                self._outcomes[notice.text("item.id")] = status == "completed"
                self._follow(self._calls.completed, notice.get("item"))
            case "thread_settings_applied", _:
                self._tier = notice.text("thread_settings.service_tier")
            case "token_count", _ if notice.get("info") and not self._has_usage_records:
                self._running_total(notice.record("info"))
            case "error", _:  # Older versions say no more of a turn that failed.
                self._error = notice.text("message")
            case "task_started" | "turn_started", _:
                self._marks_turns = True
            case "task_complete" | "turn_complete" | "turn_aborted", _:
                self._end_turn(notice)

    def _end_turn(self, notice: Record) -> None:
        if notice.keyword("reason") == "interrupted":
            self._follow(self._calls.interrupted)
            self.add("interrupt")
        else:
            self.add("stop", error=notice.text("error.message") or self._error or None)
        self._prompt = self._error = ""

    def _end_answered_turn(self) -> None:
        """Older rollouts record no turn's start or end."""
        if self._answered and not self._marks_turns:
            now, self.time = self.time, self._answered.pop()
            self.stop()
            self.time = now

    def _item(self, kind: str, item: Record) -> None:
        call = item.text("call_id", "id")
        if kind in _CALLS:
            self._answered = []
            tool, given = item.text("name") or "shell", item.get("arguments", "input", "action")
            self._calls.began(call, tool, given, self.time)
            self.call_began(call, *_as_in_hooks(tool, unpacked(given)), self._calls.batch)
        elif kind in _RESULTS:
            if not self._follow(self._calls.answered, call, item.prose("output")):
                output, ok = _result(item)
                self.call_ended(call, output, self._outcomes.pop(call, ok))
        elif kind == "message" and item.keyword("role") == "developer":
            self._follow(self._calls.noticed, item.prose("content"))
        elif kind == "message" and item.keyword("role") == "assistant":
            self._prompt = self._error = ""
            self._answered = [self.time]
            self.message(item.prose("content"))
        elif kind == "message" and item.keyword("role") == "user":
            texts = (block.text("text") for block in item.blocks("content"))
            self._ask("\n".join(text for text in texts if not _NOT_TYPED.match(text)))
        elif kind != "message" and kind not in _BOOKKEEPING:
            raise unknown(kind)

    def _follow(self, step: Callable[..., list[dict[str, Any]] | None], *given: Any) -> bool:
        """Reports the calls that a step of `Calls` finds. False if it leaves that to the caller."""
        try:
            calls = step(*given)
        except (LookupError, TypeError, AttributeError) as error:
            raise CognetiError("a call in an unknown form") from error
        for call in calls or ():
            name, output = call["id"], call.get("output", "")
            self.call_began(name, call["tool"], call["args"], call.get("batch"))
            if call.get("rejected"):
                self.call_rejected(name)
            else:
                self.call_ended(name, output, call.get("ok"), status=call.get("status"))
        return calls is not None

    def _ask(self, text: str) -> None:
        """A prompt is written twice, as an item and as a notice."""
        if text.strip() not in ("", self._prompt):
            self._end_answered_turn()
            self._prompt = text.strip()
            self.prompt(text)

    def _running_total(self, info: Record) -> None:
        """The same totals are written again whenever the rate limits change."""
        last = info.record("last_token_usage")
        totals = _counts(info.record("total_token_usage"))
        if totals == self._totals and any(totals):
            return
        growth = [now - before for now, before in zip(totals, self._totals, strict=True)]
        self._totals = totals
        self._count(str(totals[0] + totals[1]), _counts(last) if last else growth)

    def _count(self, reply: str, counts: list[int]) -> None:
        self.usage(self.unique(reply), split_prompt(*counts), self._model, tier=self._tier or None)


def _as_in_hooks(tool: str, args: Any) -> tuple[str, Any]:
    if tool == "exec_command" and isinstance(args, dict) and "cmd" in args:
        return "Bash", {"command": args["cmd"]}
    return tool, {"command": args} if tool == "apply_patch" and isinstance(args, str) else args


def _counts(usage: Record) -> list[int]:
    return [usage.count(name) for name in _COUNTS]


def _result(item: Record) -> tuple[object, bool | None]:
    """The exit code is inside the output: in JSON, or in lines that differ on every run."""
    output = item.output("output")
    if isinstance(wrapped := unpacked(output), dict) and wrapped.keys() == {"output", "metadata"}:
        return wrapped["output"], Record(wrapped).exited_well("metadata.exit_code")
    if not (isinstance(output, str) and (preamble := _PREAMBLE.match(output))):
        return output, None
    code = _EXIT_CODE.search(preamble[0])
    return output[preamble.end() :], code[1] == "0" if code else None
