from __future__ import annotations

from time import sleep

from monitor.hosts.runtime import transcript
from monitor.hosts.runtime.adapter import Adapter
from monitor.hosts.runtime.codex_calls import Calls
from monitor.hosts.runtime.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from monitor.hosts.runtime.codex_calls import Call

_REJECTIONS = ("apply_patch verification failed", "unsupported ", "failed to parse ")
_SUCCESS = {"completed": True, "failed": False}
_ANSWER_SECONDS = 0.2
_SETTINGS = b'"thread_settings_applied"'


class Codex(Adapter):
    host = "codex"
    handlers = {
        "SessionStart": "on_start",
        "SubagentStart": "on_start",
        "UserPromptSubmit": "on_prompt",
        "PermissionRequest": "on_permission",
        "PreToolUse": "on_patch",
        "PostToolUse": "on_call",
        "PostCompact": "on_compaction",
        "Stop": "on_stop",
        "Interrupt": "on_interrupt",
        "SubagentStop": "on_stop",
        "SessionEnd": "on_end",
    }
    carriers = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
    marks = (
        b'"item_completed"',
        b'"token_usage_record"',
        b'"call_id"',
        b'"task_complete"',
        b"<command_sessions>",
        _SETTINGS,
    )

    def follow_transcript(self) -> None:
        self._calls = Calls(self.notes.rollout)
        if self.notes.offset is None and self.payload.get("transcript_path"):
            # The tier is written before the first hook, and no usage repeats it.
            for record in transcript.records(self.transcript_path(), 0, (_SETTINGS,))[0]:
                self._read_settings(record.get("payload", {}))
        super().follow_transcript()

    def on_patch(self) -> None:
        """The transcript has told of the calls that failed since the last hook."""

    def on_interrupt(self) -> None:
        if self.notes.asked:  # The person's answer may be a moment behind.
            sleep(_ANSWER_SECONDS)
            self.follow_transcript()
        self._report(self._calls.interrupted())
        super().on_interrupt()

    def on_call(self) -> None:
        call = self.payload
        self.settle(call["tool_name"], call["tool_input"], "granted")
        if self.notes.open_calls.pop(f"told:{call['tool_use_id']}", None):
            return
        # Only the transcript says whether a call failed.
        ok = self.notes.open_calls.pop(call["tool_use_id"], None)
        # A patch given to the shell has an id of its own, but is one call in the transcript.
        call_id = call.get("parent_tool_use_id") if call["tool_name"] == "apply_patch" else None
        call_id = call_id or call["tool_use_id"]
        # Some models number their calls anew in every reply.
        if earlier := [each for each in self.notes.calls if each.partition("#")[0] == call_id]:
            call_id += f"#{int(earlier[-1].partition('#')[2] or 1) + 1}"
        output = text_of(call.get("tool_response"))
        if call["tool_name"] == "apply_patch" and output.startswith("Exit code: "):
            ok, output = output.startswith("Exit code: 0\n"), output.partition("Output:\n")[2]
        self.call(
            call_id,
            call["tool_name"],
            call["tool_input"],
            ok=ok,
            output=output,
            batch=self._calls.batch,
        )

    def read(self, record: dict[str, Any]) -> None:
        entry = record["payload"]
        if record["type"] == "response_item":
            self._read_item(entry, record.get("timestamp"))
            return
        if entry.get("type") == "task_complete":  # No hook tells of a turn that an error ended.
            if entry.get("error") and self.notes.in_turn:
                self.emit("stop", f"stop:{entry['turn_id']}", error=entry["error"]["message"])
            return
        if entry["thread_id"] != self.session.rpartition(":")[2]:
            return  # A subagent's transcript can start with a copy of its parent's.
        if record["type"] == "token_usage_record":
            usage = entry["usage"]
            read, written = usage["cached_input_tokens"], usage.get("cache_write_input_tokens", 0)
            self.use(
                entry["response_id"],
                model=entry.get("model"),
                input_tokens=max(usage["input_tokens"] - read - written, 0),
                output_tokens=usage["output_tokens"],
                cache_read_tokens=read,
                cache_write_tokens=written,
                tier=self.notes.rollout.get("tier"),
            )
        elif entry["type"] != "item_completed":
            self._read_settings(entry)
        elif (item := entry["item"])["type"] == "AgentMessage":
            self.say(item["id"], text_of(item["content"]))
        elif calls := self._calls.completed(item):
            self._report(calls)
        else:
            self.notes.open_calls[item["id"]] = _SUCCESS.get(item["status"])

    def _read_settings(self, entry: dict[str, Any]) -> None:
        if settings := entry.get("thread_settings"):
            self.notes.rollout["tier"] = settings.get("service_tier")

    def _read_item(self, item: dict[str, Any], time: str | None) -> None:
        if item.get("role") == "developer":
            self._report(self._calls.noticed(text_of(item["content"])))
            return
        call_id = item["call_id"]
        if "output" not in item:
            self.notes.open_calls.pop(f"told:{call_id}", None)
            self._calls.began(
                call_id, item["name"], item.get("arguments") or item.get("input"), time
            )
            return
        (tool, args), output = self._calls.request(call_id), text_of(item["output"])
        if (calls := self._calls.answered(call_id, output)) is not None:
            self._report(calls)
        elif tool and call_id not in self.notes.calls and output.startswith(_REJECTIONS):
            # A call that Codex rejects before running it fires no hook.
            self.call(call_id, tool, args, ok=False, output=output, batch=self._calls.batch)

    def _report(self, calls: list[Call]) -> None:
        for call in calls:
            call_id, tool, args = call.pop("id"), call.pop("tool"), call.pop("args")
            self.notes.open_calls[f"told:{call.pop('item', call_id)}"] = True
            if call.pop("rejected", False):
                self.reject(call_id, tool, args, **call)
                continue
            if call.pop("refused", False):
                self.withdraw(tool, args)
            self.settle(tool, args, "granted")
            self.call(call_id, tool, args, **call)
