"""What Claude Code's texts and records mean, the same for its hooks and for its logs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INTERRUPTED = "[Request interrupted by user"
# What a person did at their own terminal, which asks nothing of the agent.
LOCAL = ("<local-command-", "<bash-", "<ide_", "Caveat: The messages below", INTERRUPTED)
_HOST_TAGS = ("<task-notification", "<agent-notification", "<system-reminder", "<teammate-message")
_PERSONS_SOURCES = ("user", "sdk")
_HOSTS_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
_REJECTED = "The user doesn't want to proceed with this tool use"
_CUT_SHORT = (
    "<tool_use_error>Sibling tool call errored",
    "<tool_use_error>Cancelled",
    "[Tool call skipped",
    "The user doesn't want to take this action right now",
    _REJECTED,
    INTERRUPTED,
)
_UNIQUE_ID_LENGTH = 20


def is_hosts(text: str, source: object, *, is_scheduled: bool) -> bool:
    """Whether a prompt is no person's. Not every version names the `source`."""
    if source in _HOSTS_SOURCES or text.lstrip().startswith(_HOST_TAGS):
        return True
    return is_scheduled and source not in _PERSONS_SOURCES


def scheduled_prompt(tool: str, args: Any) -> str:
    """What a call has the host say to the agent later."""
    schedules = tool in ("ScheduleWakeup", "CronCreate") and isinstance(args, dict)
    return str(args.get("prompt", "")).strip() if schedules else ""


def rejection(error: str, record: dict[str, Any]) -> str | None:
    """The words, if any, with which a person rejected a call. None if nobody did."""
    if record.get("toolCallEnded") or "this call was stopped while running" in error:
        return None
    decision = record.get("permissionDecision")
    by_person = isinstance(decision, dict) and decision.get("source") == "user_reject"
    if error.startswith(_REJECTED) or (by_person and "the user said:\n" in error):
        words = error.partition("the user said:\n")[2]
        if words.startswith("The user wants to clarify"):  # The host's words, for a button.
            return ""
        return words.partition("\n\nNote: The user's next message")[0].strip()
    return error.strip() if by_person else None


def is_cancelled(error: str, record: dict[str, Any]) -> bool:
    """Whether a call that shows as an error was stopped by someone else."""
    if record.get("toolCallEnded") or error.startswith(_CUT_SHORT):
        return True
    return error.startswith("Exit code") and error.partition("\n")[2].startswith(INTERRUPTED)


def task_begun(result: Any, output: str) -> str:
    """The id of the background task that a call became, if it did."""
    details = result if isinstance(result, dict) else {}
    if details.get("status") == "async_launched":
        return str(details.get("agentId", ""))
    if output.startswith("Command running in background with ID: "):
        return _between(output, "ID: ", ".")
    return str(details.get("backgroundTaskId") or "")


def task_notified(text: str) -> tuple[str, dict[str, Any]] | None:
    """The task whose end a notification tells of, and its result as fields of a call."""
    if not text.lstrip().startswith(_HOST_TAGS):
        return None
    task, summary = _tag(text, "task-id") or _tag(text, "agent-id"), _tag(text, "summary")
    code = summary.rpartition('"')[2].partition("exit code ")[2].rstrip(").")
    return _ending(task, _tag(text, "status"), code, _tag(text, "result") or summary)


def task_fetched(tool: str, args: Any, result: Any) -> tuple[str, dict[str, Any]] | None:
    """The same from a call that asks for a task's output, or stops it."""
    named = args if isinstance(args, dict) else {}
    task = str(named.get("task_id") or named.get("bash_id") or named.get("shell_id") or "")
    if tool in ("TaskStop", "KillShell", "KillBash"):
        return _ending(task, "killed", "", "")
    if tool not in ("TaskOutput", "BashOutput"):
        return None
    match result:
        case {"task": {"status": str(status)} as found}:
            return _ending(task, status, str(found.get("exitCode")), str(found.get("output", "")))
        case str():
            output = _tag(result, "output") or _tag(result, "stdout")
            return _ending(task, _tag(result, "status"), _tag(result, "exit_code"), output)
    return None


def copied_from(record: dict[str, Any]) -> str:
    """The session that a fork took the record from, where the host says so."""
    match record:
        case {"forkedFrom": {"sessionId": str(origin)}} | {"requestSessionId": str(origin)}:
            return origin if origin != record.get("sessionId") else ""
    return ""


def reply_key(reply_id: str, began: str) -> str:
    """Names a reply in every copy of it. Gateways that number theirs repeat the short ids."""
    return reply_id if len(reply_id) >= _UNIQUE_ID_LENGTH else f"{reply_id} {began}"


def billing(usage: dict[str, Any]) -> dict[str, Any]:
    """What sets a reply's price, beside its model and counts."""
    kept = usage.get("cache_creation")
    hour = kept.get("ephemeral_1h_input_tokens") if isinstance(kept, dict) else None
    tiers = (usage.get("speed"), usage.get("service_tier"))
    tier = next((each for each in tiers if each and each != "standard"), None)
    return {"cache_write_1h_tokens": hour or None, "tier": tier}


def reported_cost(record: dict[str, Any]) -> Any:
    """The host's own total, unless it had to guess at a price."""
    total = record.get("totalCostUSD") or record.get("total_cost_usd")
    return None if record.get("hasUnknownModelCost") else total


def _ending(task: str, status: str, code: str, output: str) -> tuple[str, dict[str, Any]] | None:
    if status in ("killed", "stopped"):
        return task, {"status": "cancelled", "output": output}
    if status not in ("completed", "failed"):
        return None
    return task, {"ok": code == "0" if code.isdigit() else status == "completed", "output": output}


def _tag(text: str, name: str) -> str:
    return _between(text, f"<{name}>", f"</{name}>").strip()


def _between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].partition(end)[0]
