from __future__ import annotations

from monitor.hosts.runtime.adapter import Adapter
from monitor.hosts.runtime.disk import digest
from monitor.hosts.runtime.fastjson import dumps
from monitor.hosts.runtime.text import shortened, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELL = "run_shell_command"
INTERRUPTED, API_ERROR = "Request cancelled.", "[API Error"
_SUMMARY = b'"text":"<state_snapshot>'
_FATAL_ERRORS = ("stop_execution", "no_space_left")
_REJECTIONS = (
    "[Operation Cancelled] Reason: User denied",
    "User denied execution",
    "Plan rejected.",
)
_WRAPPING = ("<untrusted_context>", "</untrusted_context>", "Exit Code: ", "Process Group PG")
_IN_BACKGROUND = ("Command moved to background", "Command is running in background")


class GeminiCli(Adapter):
    host = "gemini-cli"
    handlers = {
        "SessionStart": "on_start",
        "BeforeAgent": "on_prompt",
        "Notification": "on_permission",
        "AfterTool": "on_call",
        "AfterAgent": "on_stop",
        "SessionEnd": "on_end",
    }
    carriers = ("SessionStart", "BeforeAgent", "AfterTool")
    marks = (b'"gemini"', _SUMMARY, INTERRUPTED.encode(), API_ERROR.encode())

    def answer(self, text: str) -> dict[str, Any]:
        error = self.payload.get("tool_response", {}).get("error")
        if not error or error.get("type") in _FATAL_ERRORS:
            return super().answer(text)
        # Of a failed call the model sees the error's message alone, so the text goes there.
        return {"decision": "block", "reason": f"{error['message']}\n\n{text}"}

    def after_stop(self, resumed_with: str) -> None:
        """The text that resumes the agent comes back as a prompt."""

    def on_prompt(self) -> None:
        prompt = self.payload["prompt"]
        if prompt.startswith("<hook_context>"):
            self.payload["prompt"] = prompt.partition("</hook_context>")[2].lstrip()
        super().on_prompt()

    def on_permission(self) -> None:
        match self.payload.get("details"):
            case {"command": command}:
                self.ask(SHELL, {"command": command})
            case {"filePath": path}:
                self.ask("replace", {"file_path": path})
            case {"toolName": tool}:
                self.ask(*self._unasked(tool) or (tool, None))
            case {"type": kind}:  # The others name no tool, though some are called like theirs.
                self.ask(*self._unasked(kind) or self._unasked("") or (kind, None))

    def on_call(self) -> None:
        tool, args, response = (self.payload[f"tool_{x}"] for x in ("name", "input", "response"))
        error = response.get("error")
        result = _result(tool, error["message"] if error else text_of(response.get("llmContent")))
        if error and "ok" in result:
            result["ok"] = False
        if "words" not in result:
            self.settle(tool, args, "granted")
        self._report(self._call_id(tool, args), tool, args, result)

    def read(self, record: dict[str, Any]) -> None:
        if record.get("type") in ("info", "error"):
            self._read_notice(record["id"], text_of(record["content"]))
            return
        if record.get("type") != "gemini":
            # No hook tells of a compaction, but the summary that it leaves in the history does.
            if _SUMMARY in dumps(record):
                self.emit("compaction", f"compaction:{digest(record)}")
            return
        for call in record.get("toolCalls", ()):
            self._read_call(call, batch=record["id"])
        if not (tokens := record.get("tokens")):
            return  # The host wrote it, not the model.
        if "toolCalls" not in record:  # Those lines repeat an earlier one.
            self.say(record["id"], text_of(record["content"]))
        self.use(
            record["id"],
            model=record.get("model"),
            input_tokens=tokens["input"] - tokens["cached"],
            output_tokens=tokens["output"] + tokens["thoughts"],
            cache_read_tokens=tokens["cached"],
        )

    def _read_notice(self, notice_id: str, text: str) -> None:
        if self.notes.in_turn and text == INTERRUPTED:
            self.emit("interrupt", f"interrupt:{notice_id}")
        elif self.notes.in_turn and API_ERROR in text:
            self.emit("stop", f"stop:{notice_id}", error=text)

    def _read_call(self, call: dict[str, Any], batch: str) -> None:
        call_id, tool, args = call["id"], call["name"], call["args"]
        if call["status"] == "scheduled":
            if call_id not in self.notes.calls:
                self.notes.open_calls[call_id] = [tool, digest(args), shortened(args), batch]
        elif call["status"] in ("error", "cancelled") and call_id in self.notes.open_calls:
            self.withdraw(tool, args)  # It never ran, so no hook told of it.
            self._report(call_id, tool, args, logged_result(tool, call["status"], call["result"]))

    def _report(self, call_id: str, tool: str, args: Any, result: dict[str, Any]) -> None:
        batch = self.notes.open_calls.pop(call_id, [None])[-1]
        (self.reject if "words" in result else self.call)(
            call_id, tool, args, batch=batch, **result
        )

    def _unasked(self, name: str) -> tuple[str, Any] | None:
        """The first scheduled call, of a tool whose name ends so, that nobody was asked about."""
        calls = ((each[0], each[-2]) for each in self.notes.open_calls.values())
        return next((c for c in calls if c[0].endswith(name) and not self.is_asked(*c)), None)

    def _call_id(self, tool: str, args: Any) -> str:
        """The hook gives none. The transcript does, except for a subagent's calls."""
        waiting, arguments = self.notes.open_calls, digest(args)
        of_tool = [call_id for call_id in waiting if waiting[call_id][0] == tool]
        return min(of_tool, key=lambda each: waiting[each][1] != arguments, default=self.moment)


def logged_result(tool: str, status: str, parts: Any) -> dict[str, Any]:
    """Like `_result`, for a call in the transcript."""
    shown: list[Any] = []
    for part in parts if isinstance(parts, list) else [parts]:
        match part:
            case {"functionResponse": {"response": dict(response)} as whole}:
                shown += [response.get("error") or response.get("output"), whole.get("parts")]
            case _:
                shown.append(part)
    result = _result(tool, "\n".join(text_of(each) for each in shown if each))
    if status == "success" or "ok" not in result:
        return result
    return result | ({"ok": False} if status == "error" else {"ok": None, "status": "cancelled"})


def _result(tool: str, text: str) -> dict[str, Any]:
    """A call's fields, by what the model was told. With `words`, a person said no."""
    lines = text.splitlines()
    output = "\n".join(filter(_is_output, lines))
    if output.startswith(_REJECTIONS):
        return {"output": output, "words": output.partition("feedback: ")[2].partition("\n\n")[0]}
    if tool != SHELL:
        return {"output": output, "ok": True}
    if output.startswith((*_IN_BACKGROUND, "Command was cancelled by user")):
        status = "running" if output.startswith(_IN_BACKGROUND) else "cancelled"
        return {"output": output, "status": status}
    has_failed = output.startswith("Command was automatically cancelled") or any(
        _tells_of_failure(line) for line in lines[-6:]
    )
    if output.startswith("Command: "):  # Earlier versions repeat the request, and all empty fields.
        output = output.partition("\nOutput: ")[2].rpartition("\nError: (none)")[0] or output
    return {"output": output.removeprefix("Output: "), "ok": not has_failed}


def _tells_of_failure(line: str) -> bool:
    return line.startswith(("Exit Code: ", "Signal: ")) and not line.endswith((": 0", "(none)"))


def _is_output(line: str) -> bool:
    """The rest is wrapping, with a process number that would make every result look new."""
    return not line.startswith(_WRAPPING)
