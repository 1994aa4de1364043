from __future__ import annotations

import time

from monitor.hosts.runtime import claude_records, transcript
from monitor.hosts.runtime.adapter import Adapter
from monitor.hosts.runtime.disk import digest
from monitor.hosts.runtime.open_batch import OpenBatch
from monitor.hosts.runtime.text import OPEN, shortened, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LAG_SECONDS = 1  # The host writes its transcript a moment after it runs a hook.


class ClaudeCode(Adapter):
    host = "claude-code"
    handlers = {
        "SessionStart": "on_start",
        "SubagentStart": "on_start",
        "UserPromptSubmit": "on_prompt",
        "PermissionRequest": "on_permission",
        "PostToolUse": "on_call",
        "PostToolUseFailure": "on_call",
        "PostToolBatch": "on_batch",
        "PostCompact": "on_compaction",
        "Stop": "on_stop",
        "StopFailure": "on_failure",
        "Interrupt": "on_interrupt",
        "SubagentStop": "on_stop",
        "SessionEnd": "on_end",
    }
    carriers = (
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
    )
    marks = (
        b'"assistant"',
        b'"is_error"',
        b'"isMeta"',
        b'"queued_command"',
        b'"cost-state"',
        b'-title"',
        claude_records.INTERRUPTED.encode(),
    )
    _cost: Any = None

    @staticmethod
    def accepted(payload: dict[str, Any]) -> dict[str, Any] | None:
        """Copilot and Cursor run the hooks in Claude Code's settings too."""
        is_copilots = "timestamp" in payload and "/projects/" not in str(
            payload.get("transcript_path")
        )
        return None if is_copilots or "cursor_version" in payload else payload

    def collect(self) -> None:
        if self.hook == "PostToolBatch" and (self._is_chore() or not self._unreported()):
            self.notes.batch = ""
            return
        # Compaction and other chores stop like subagents, but have no type.
        if self.hook != "SubagentStop" or self.payload.get("agent_type"):
            super().collect()

    def on_prompt(self) -> None:
        text = self.payload["prompt"]
        is_scheduled = digest(text.strip()) in self.notes.scheduled
        source = self.payload.get("source")
        is_hosts = claude_records.is_hosts(text, source, is_scheduled=is_scheduled)
        if not is_hosts:
            self._end_requests()  # Without an `Interrupt` hook, nothing else tells of it.
        self._end_task(claude_records.task_notified(text))
        self.notes.prompted = digest(text.strip())
        self._end_batch()
        self.prompt(text, "host" if is_hosts else None)

    def on_permission(self) -> None:
        """A quick answer can be heard before this hook has run, by it or by the batch's."""
        args = self.payload["tool_input"]
        is_answered = any(each.get("args") == args for each in self.events)
        is_answered |= self.notes.refused_early == digest(shortened(args))
        self.notes.refused_early = ""
        if not is_answered or self.notes.open_calls:
            super().on_permission()

    def on_call(self) -> None:
        call_id, tool, args = _call_of(self.payload)
        if call_id in self.notes.calls:  # The transcript was first.
            return
        self.settle(tool, args, "granted")
        response = self.payload.get("tool_response")
        fields = {"duration_ms": self.payload.get("duration_ms"), "batch": self._batch(call_id)}
        if self.hook == "PostToolUseFailure":
            error = self.payload.get("error") or ""
            if self.payload.get("is_interrupt") or claude_records.is_cancelled(error, {}):
                self.call(call_id, tool, args, status="cancelled", output=error, **fields)
            else:
                self.call(call_id, tool, args, ok=False, output=error, **fields)
        elif task := claude_records.task_begun(response, output := _output(response)):
            self.task_began(call_id, tool, args, task, output=output, **fields)
            if isinstance(response, dict):
                self.notes.outputs[task] = response.get("backgroundOutputPath")
        else:
            self.call(call_id, tool, args, ok=True, output=output, **fields)
            self._end_task(claude_records.task_fetched(tool, args, response))
            if later := claude_records.scheduled_prompt(tool, args):
                self.notes.scheduled.append(digest(later))

    def on_batch(self) -> None:
        """A call that was refused, or was invalid, shows only here and in the transcript."""
        # Only the transcript says whether it was a person who refused.
        self._catch_up(lambda: all(map(_is_invalid, self._unreported())))
        for call in self._unreported():
            self._report_error(*_call_of(call), text_of(call.get("tool_response")), {})
        self._end_batch()
        self.notes.batch = ""

    def on_interrupt(self) -> None:
        """The host does not wait for this hook, so the next prompt's may have run first."""
        self._catch_up(lambda: self.notes.interrupt_read or self.notes.in_turn is False)
        is_told, self.notes.interrupt_read = self.notes.interrupt_read, False
        if is_told or self.notes.in_turn is False:
            return
        if self.payload.get("reason") == "permission_denied" and self._is_persons_doing():
            self._end_requests()
        self.notes.interrupted = True
        self._interrupt()

    def on_stop(self, **fields: Any) -> None:
        for cron in self.payload.get("session_crons") or []:
            if (later := digest(cron.get("prompt", "").strip())) not in self.notes.scheduled:
                self.notes.scheduled.append(later)
        # A subagent is told of its parent's tasks too, itself among them.
        pending = not self.is_subagent and self.payload.get("background_tasks")
        self.notes.interrupt_read = False
        super().on_stop(pending=bool(pending) or None, **fields)

    def on_failure(self) -> None:
        """It also fires for a helper's error: amid the turn's calls, or after the turn."""
        if not self.notes.open_calls and self.notes.in_turn is not False:
            self.emit("stop", error=self.payload.get("error") or "unknown")

    def on_end(self, **fields: Any) -> None:
        super().on_end(reported_cost=self._cost, **fields)

    def transcript_path(self) -> str:
        if not self.is_subagent or "agent_transcript_path" in self.payload:
            return super().transcript_path()
        folder = self.payload["transcript_path"].removesuffix(".jsonl")
        return f"{folder}/subagents/agent-{self.payload['agent_id']}.jsonl"

    def own(self, records: list[Any]) -> list[Any]:
        copies = [n for n, record in enumerate(records) if claude_records.copied_from(record)]
        if copies or self.payload.get("source") == "fork":
            self.notes.is_fork = self.notes.in_copy = True
        return records[copies[-1] + 1 :] if copies else records

    def read(self, record: dict[str, Any]) -> None:
        if record["type"] == "assistant":
            self._read_reply(record)
        elif record["type"] == "cost-state" and not self.notes.is_fork:  # It counts its origin too.
            self._cost = claude_records.reported_cost(record)
        elif record["type"] == "attachment":
            self._end_task(claude_records.task_notified(text_of(record["attachment"]["prompt"])))
        elif record["type"] == "user":
            self._read_user(record)
        elif record["type"] in ("ai-title", "custom-title"):
            self.notes.is_named |= "customTitle" in record
            title = record.get("customTitle" if self.notes.is_named else "aiTitle")
            if title and title != self.notes.start.get("title"):
                self.notes.start = self.notes.start | {"title": title}
                self.emit("session_start", title=title)

    def _read_reply(self, record: dict[str, Any]) -> None:
        message = record["message"]
        self.notes.in_copy = False
        if message["model"] == "<synthetic>":
            return
        texts = [block["text"] for block in message["content"] if block["type"] == "text"]
        self.say(record["uuid"], "\n".join(texts))
        for call in message["content"]:
            if call["type"] == "tool_use" and call["id"] not in self.notes.calls:
                made = [call["name"], call["input"], message["id"]]
                self.notes.open_calls[call["id"]] = shortened(made)
        if self.notes.reply[:1] != [message["id"]]:
            self.notes.reply = [message["id"], record.get("timestamp") or record["uuid"]]
        usage = message["usage"]
        self.use(
            message["id"],
            model=message["model"],
            input_tokens=usage["input_tokens"],
            output_tokens=usage["output_tokens"],
            cache_read_tokens=usage.get("cache_read_input_tokens"),
            cache_write_tokens=usage.get("cache_creation_input_tokens"),
            reply_key=claude_records.reply_key(*self.notes.reply),
            **claude_records.billing(usage),
        )

    def _read_user(self, record: dict[str, Any]) -> None:
        content = record["message"]["content"]
        blocks = content if isinstance(content, list) else []
        if results := [block for block in blocks if block["type"] == "tool_result"]:
            for result in results:
                if (
                    result.get("is_error")
                    and (call_id := result["tool_use_id"]) in self.notes.open_calls
                ):
                    tool, args, _ = self.notes.open_calls[call_id]
                    self._report_error(call_id, tool, args, text_of(result["content"]), record)
        elif (text := text_of(content).strip()).startswith(claude_records.INTERRUPTED):
            if self.notes.in_turn and not (self.notes.interrupted or self.notes.in_copy):
                # The host may kill a hook before it saves its notes. The next reads this again.
                self._interrupt(f"interrupt:{digest(record, self.notes.prompted)}")
                self.notes.interrupt_read = True
            self.notes.interrupted = False
        elif record.get("isMeta"):
            is_told = OPEN in text or digest(text) == self.notes.prompted
            if not (is_told or text.startswith(claude_records.LOCAL)):
                self.emit("prompt", f"prompt:{record['uuid']}", text=text, by="host")

    def _report_error(
        self, call_id: str, tool: str, args: Any, error: str, record: dict[str, Any]
    ) -> None:
        """Reports a call that shows as an error, and has had no hook of its own."""
        fields = {"output": error, "batch": self._batch(call_id)}
        if error.startswith("Exit code"):
            self.settle(tool, args, "granted")
        was_asked = self.is_asked(tool, args)
        self.withdraw(tool, args)
        if (words := claude_records.rejection(error, record)) is not None:
            self.notes.refused_early = "" if was_asked else digest(shortened(args))
            self.reject(call_id, tool, args, words, **fields)
        elif claude_records.is_cancelled(error, record):
            self.call(call_id, tool, args, status="cancelled", **fields)
        else:
            self.call(call_id, tool, args, ok=False, **fields)

    def _batch(self, call_id: str) -> str | None:
        """Closes the call, and names its batch: by its reply, or by the batch's first call.

        The transcript may lag, and not every version says when a batch ends. All do that
        give a prompt an id.
        """
        reply = self.notes.open_calls.pop(call_id, [None])[-1]
        if self.notes.batch is None and "prompt_id" not in self.payload:
            return str(reply) if reply else None
        batch = OpenBatch(self.notes.kept_in, self.session)
        if is_first := not self.notes.batch or batch.has_ended:
            self.notes.batch = reply or call_id
        batch.add(call_id, is_first=is_first)
        return self.notes.batch

    def _end_batch(self) -> None:
        self.notes.open_calls, self.notes.batch = {}, self.notes.batch and ""

    def _end_requests(self) -> None:
        """A person has turned down what is still asked."""
        for subject, request in list(self.notes.asked.items()):
            made = [request["tool"], request["args"]]
            known = (key for key, call in self.notes.open_calls.items() if call[:2] == made)
            call_id = next(known, digest(self.moment, subject))
            self.reject(call_id, request["tool"], request["args"], batch=self._batch(call_id))

    def _end_task(self, ending: tuple[str, dict[str, Any]] | None) -> None:
        if ending:
            task, result = ending
            output = transcript.tail(self.notes.outputs.pop(task, None) or "")
            self.task_ended(task, **result | {"output": output or result["output"]})

    def _interrupt(self, event_id: str = "") -> None:
        self._end_batch()
        if self._is_persons_doing():
            self.interrupt(event_id)
        else:
            super().on_stop()

    def _is_persons_doing(self) -> bool:
        return self.hook != "Interrupt" or self.payload.get("source", "user") == "user"

    def _catch_up(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _LAG_SECONDS
        # In a session's first turn, the transcript may not exist yet.
        is_kept = self.notes.offset or (self.notes.prompted and "prompt_id" in self.payload)
        while is_kept and not is_done() and time.monotonic() < deadline:
            time.sleep(0.05)
            self.follow_transcript()

    def _is_chore(self) -> bool:
        """Compaction and the like run as subagents with no type."""
        return self.is_subagent and not self.payload.get("agent_type") and not self.notes.start

    def _unreported(self) -> list[dict[str, Any]]:
        calls = self.payload["tool_calls"]
        return [call for call in calls if call["tool_use_id"] not in self.notes.calls]


def _call_of(payload: dict[str, Any]) -> tuple[str, str, Any]:
    return payload["tool_use_id"], payload["tool_name"], payload["tool_input"]


def _is_invalid(call: dict[str, Any]) -> bool:
    return text_of(call.get("tool_response")).startswith("<tool_use_error>")


def _output(response: Any) -> str:
    match response:
        case {"stdout": str(out), "isImage": True}:
            return text_of({"type": "image", "data": out.rpartition(",")[2]})
        case {"stdout": str(out), "stderr": str(errors)}:
            return "\n".join(filter(None, [out, errors]))
        case {"file": {"content": str(content)}}:
            return content
        case {"filePath": str(path), "structuredPatch": _}:
            return f"Changed {path}"
    return text_of(response)
