from __future__ import annotations

import os
import time

from monitor.hosts.runtime import transcript
from monitor.hosts.runtime.adapter import STOPS, Adapter
from monitor.hosts.runtime.disk import digest
from monitor.hosts.runtime.text import shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLUSH_SECONDS, _POLL_SECONDS = 1.5, 0.03
# The hooks that must not run ahead of the transcript, with the name that it knows them by.
_AWAITED = {"Stop": "agentStop", "SessionEnd": "sessionEnd", "Notification": "notification"}
_NAMES_IN_HOOKS = {"bash": "Bash", "view": "Read", "edit": "Edit", "create": "Write"}


class Copilot(Adapter):
    host = "copilot"
    handlers = {
        "SessionStart": "on_start",
        "UserPromptSubmit": "on_prompt",
        "Notification": "on_notice",
        "PostToolUse": "on_call",
        "PostToolUseFailure": "on_call",
        "Stop": "on_stop",
        "SessionEnd": "on_end",
    }
    carriers = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure")
    marks = tuple(
        f'"type":"{kind}'.encode()
        for kind in ("assistant.message", "session.", "tool.", "permission.", "abort", "system.n")
    )

    @staticmethod
    def accepted(payload: dict[str, Any]) -> dict[str, Any]:
        session = payload.get("parent_agent_id") or payload.get(
            "session_id", payload.get("sessionId")
        )
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        log = f"{home}/session-state/{session}/events.jsonl"
        return {"transcript_path": log} | payload | {"session_id": session}

    def answer(self, text: str) -> dict[str, Any]:
        return super().answer(text) if self.hook in STOPS else {"additionalContext": text}

    def after_stop(self, resumed_with: str) -> None:
        if not resumed_with:  # That text comes back as a prompt.
            super().after_stop(resumed_with)

    def on_prompt(self) -> None:
        text = self.payload["prompt"]
        self.prompt(text, "host" if text.startswith("<system_notification>") else None)

    def on_notice(self) -> None:
        """The transcript has told what it is about: a request for approval, or a command's end."""

    def on_call(self) -> None:
        tool, args, call_id = (
            self.payload["tool_name"],
            self.payload["tool_input"],
            digest(self.payload),
        )
        self.settle(tool, args, "granted")
        if self.hook == "PostToolUseFailure":
            self.call(call_id, tool, args, ok=False, output=self.payload["error"])
            return
        output, shell, code = _shell_result(self.payload["tool_result"]["text_result_for_llm"])
        if shell and code is None and "command" in args:
            self.notes.open_calls[f"shell:{shell}"] = call_id
            self.task_began(call_id, tool, args, call_id, output=output)
        elif code is None or "command" in args or not self._shell_ended(shell, code, output):
            self.call(call_id, tool, args, ok=code in (None, "0"), output=output)

    def on_stop(self, **fields: Any) -> None:
        for name in [name for name in self.notes.open_calls if name.startswith("exited:")]:
            self._shell_ended(name.removeprefix("exited:"), self.notes.open_calls[name], "")
        super().on_stop(pending=bool(self.notes.tasks) or None, **fields)

    def on_end(self, **fields: Any) -> None:
        if self._awaits_error:
            self.emit("stop", error="unknown")
        super().on_end(**fields)

    @property
    def _awaits_error(self) -> bool:
        """Only the transcript names the error, and it may do so after the hook's own start."""
        return bool(self.notes.in_turn) and self.payload.get("reason") == "error"

    def follow_transcript(self) -> None:
        """Copilot writes it once it has been quiet for a moment."""
        waited = self.notes.open_calls.get("waited")
        if self.hook in _AWAITED and waited != digest(self.payload):
            self.notes.open_calls["waited"] = digest(self.payload)
            own_start = f'"hookType":"{_AWAITED[self.hook]}"'.encode()
            mark = b'"type":"session.error"' if self._awaits_error else own_start
            path, ends = self.transcript_path(), time.monotonic() + _FLUSH_SECONDS
            while time.monotonic() < ends:
                marked = self.own(transcript.records(path, self.notes.offset or 0, (mark,))[0])
                # The end of the same hook's last run is written after that run has read.
                if any(each["type"] != "hook.end" for each in marked):
                    break
                time.sleep(_POLL_SECONDS)
        super().follow_transcript()

    def own(self, records: list[Any]) -> list[Any]:
        """Subagents write to their parent's transcript."""
        return [each for each in records if each.get("agentId") == self.payload.get("agent_id")]

    def read(self, record: dict[str, Any]) -> None:
        data, known = record["data"], self.notes.open_calls
        match record["type"]:
            case "assistant.message":
                self.say(data["messageId"], data["content"])
                for call in data.get("toolRequests", ()):
                    tool = _NAMES_IN_HOOKS.get(call["name"], call["name"])
                    known[call["toolCallId"]] = [tool, shortened(call.get("arguments"))]
            case "session.usage_record":
                self._read_usage(data["usage"].get("apiCallId") or record["id"], data["usage"])
            case "tool.execution_complete":
                self._read_result(data, *known.pop(data["toolCallId"]))
            case "permission.requested" if not data.get("resolvedByHook"):
                self.ask(*known[data["permissionRequest"]["toolCallId"]])
            case "permission.completed":
                self._read_answer(data["toolCallId"], data["result"])
            case "system.notification" if f"shell:{data['kind']['shellId']}" in known:
                known[f"exited:{data['kind']['shellId']}"] = str(data["kind"]["exitCode"])
            case "session.compaction_complete" if data["success"]:
                self.emit("compaction", f"compaction:{record['id']}")
            case "session.error" if self.notes.in_turn:
                self.emit("stop", f"stop:{record['id']}", error=data["message"])
            case "abort" if self.notes.in_turn and data["reason"] != "autopilot_credit_limit":
                self.emit("interrupt", f"interrupt:{record['id']}")

    def _read_usage(self, reply: str, usage: dict[str, Any]) -> None:
        read, written = usage.get("cacheReadTokens", 0), usage.get("cacheWriteTokens", 0)
        self.use(
            reply,
            model=usage["model"],
            input_tokens=max(usage["inputTokens"] - read - written, 0),
            output_tokens=usage["outputTokens"],
            cache_read_tokens=read,
            cache_write_tokens=written,
        )

    def _read_answer(self, call_id: str, answer: dict[str, Any]) -> None:
        if answer["kind"] == "denied-interactively-by-user":
            tool, args = self.notes.open_calls.pop(call_id)
            self.reject(call_id, tool, args, answer.get("feedback") or "")
        elif answer["kind"].startswith("approved"):
            tool, args = self.notes.open_calls[call_id]
            self.settle(tool, args, "granted")

    def _read_result(self, result: dict[str, Any], tool: str, args: Any) -> None:
        """No hook tells of a refused call, or of the host's own reading of a command's end."""
        if (error := result.get("error")) and error.get("code") in ("denied", "rejected"):
            self.withdraw(tool, args)
            self.call(result["toolCallId"], tool, args, ok=False, output=error["message"])
        elif tool == "read_bash":
            output, shell, code = _shell_result(result["result"]["content"])
            if code is not None:
                self._shell_ended(shell, code, output)

    def _shell_ended(self, shell: str, code: str, output: str) -> bool:
        self.notes.open_calls.pop(f"exited:{shell}", None)
        if task := self.notes.open_calls.pop(f"shell:{shell}", None):
            self.task_ended(task, ok=code == "0", output=output)
        return bool(task)


def _shell_result(text: str) -> tuple[str, str, str | None]:
    """The output, and the shell's id and exit code from the line that follows it."""
    output, _, last = text.rpartition("\n")
    if not (last.startswith(("<shellId: ", "<command ")) and "shellId: " in last):
        return text, "", None
    shell = last.partition("shellId: ")[2].partition(" ")[0].rstrip(">")
    _, has_ended, code = last.partition("completed with exit code ")
    return output, shell, code.rstrip(">") if has_ended else None
