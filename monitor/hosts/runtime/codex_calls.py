"""The calls in a Codex rollout that are more than one request and its result.

Most models call one tool, `exec`, with a script, and the commands and patches that the script runs
are the steps. Commands can outlive their call, and people decline some. Both the hooks and the
importer follow these with this class, so they tell one story.
"""

from __future__ import annotations

from monitor.hosts.runtime import fastjson
from monitor.hosts.runtime.disk import digest
from monitor.hosts.runtime.text import shortened, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Call = dict[str, Any]  # A `tool_call`'s fields, and those that `Calls` lists.

_BACKGROUND = "Process running with session ID "
_EXITED = "Process exited with code "
_PATCH = "*** Begin Patch"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Calls:
    """`state` is plain JSON, as each hook is a process of its own.

    A call has an `id`, and may have `item` (its id in hooks, if that differs), `rejected` (a person
    said no) or `refused` (a rule did).
    """

    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state
        # By call id: the name and input of those that have no result yet.
        self._open: dict[str, list[Any]] = state.setdefault("open", {})
        self._declined: list[Call] = state.setdefault("declined", [])
        self._background: dict[str, Call] = state.setdefault("background", {})  # By process.
        self._aborted: dict[str, Call] = state.setdefault("aborted", {})
        self._unseen: list[str] = state.setdefault("unseen", [])  # The script's other commands.

    @property
    def batch(self) -> str | None:
        return self._state.get("batch")

    def request(self, call_id: str) -> tuple[str, Any]:
        """The tool's name and input, until the call has its result."""
        name, given = self._open.get(call_id, ("", None))
        return name, given

    def began(self, call_id: str, name: str, given: Any, time: str | None) -> None:
        if not self._state.get("replying"):
            # Some models number their calls anew in every reply.
            self._state.update(replying=True, batch=digest(call_id, time))
        self._open[call_id] = [name, shortened(given)]
        if name == "exec" and isinstance(given, str):
            self._state["script"] = shortened(given)
            self._unseen[:] = shortened(_commands(given))

    def completed(self, item: dict[str, Any]) -> list[Call]:
        """For an item that the host shows as finished."""
        if not (call := _call_of(item)):
            return []
        if started := self._background.pop(str(item.get("process_id")), None):
            return [call | started | {"item": item["id"]}]
        if (command := call["args"].get("command")) in self._unseen:
            self._unseen.remove(command)
        call["batch"] = self.batch
        if item["status"] == "declined" and self._open:  # Only the result says by whom.
            self._declined.append(shortened(call))
            return []
        if item["status"] == "declined":  # The person also stopped the turn, which came first.
            self._aborted.pop(item["id"], None)
            return [_refused(call, "")]
        return [call] if item["id"].startswith("exec-") and item["id"] not in self._open else []

    def answered(self, call_id: str, output: str) -> list[Call] | None:
        """None for a plain call, whose result this is."""
        self._state["replying"] = False
        name, given = self._open.pop(call_id, ("", None))
        is_script = name in ("exec", "wait")
        if declined := [each for each in self._declined if is_script or each["id"] == call_id]:
            self._declined[:] = [each for each in self._declined if each not in declined]
            return [_refused(each, output) for each in declined]
        heading, _, rest = output.partition("Output:\n")
        if is_script and output.startswith(("Script ", "aborted by user")):
            return [self._script_error(call_id, rest)] if output.startswith("Script failed") else []
        if name == "exec_command" and output.startswith("aborted by user"):
            args = {"command": _parsed(given).get("cmd")}
            self._aborted[call_id] = {"id": call_id, "tool": "Bash", "args": args}
            return []
        if name == "exec_command" and _BACKGROUND in heading:
            process = heading.partition(_BACKGROUND)[2].partition("\n")[0]
            return [self._started(process, call_id, _parsed(given).get("cmd"), rest)]
        if name == "write_stdin" and not (poll := _parsed(given)).get("chars"):
            # The poll is no step, but in older rollouts it alone tells how a command ended.
            process = str(poll.get("session_id")) if _EXITED in heading else ""
            ended = self._background.pop(process, None)
            return [{"ok": f"{_EXITED}0\n" in heading, "output": rest, **ended}] if ended else []
        return None

    def interrupted(self) -> list[Call]:
        """For the end of a turn that a person stopped."""
        calls = [each | {"status": "cancelled"} for each in self._aborted.values()]
        self._aborted.clear()
        return calls

    def noticed(self, text: str) -> list[Call]:
        """For a note of the host's to the model, which may list the commands that still run."""
        if not text.startswith("<command_sessions>") or "script" not in self._state:
            return []
        listed = text.partition("running ")[2].partition("<")[0].partition("exited")[0]
        processes = "".join(each if each.isdigit() else " " for each in listed).split()
        new = [each for each in processes if each not in self._background]
        commands, self._unseen[:] = list(self._unseen), []
        if len(new) != len(commands):  # They are reported when they end.
            return []
        return [
            self._started(process, f"{self.batch}:{process}", command, "")
            for process, command in zip(new, commands, strict=True)
        ]

    def _started(self, process: str, call_id: str, command: Any, output: str) -> Call:
        call = {"tool": "Bash", "args": {"command": command}}
        self._background[process] = call | {"id": f"{call_id}:end"}
        return call | {"id": call_id, "status": "running", "output": output, "batch": self.batch}

    def _script_error(self, call_id: str, output: str) -> Call:
        script = self._state.get("script", "")
        error = output.rpartition("Script error:\n")[2].strip()
        tool, args = "exec", {"script": script}
        if error.startswith("apply_patch") and script.count(_PATCH) == 1:
            patch = _literal(script, len(script[: script.index(_PATCH)].rstrip()) - 1)
            tool, args = "apply_patch", {"command": patch or script}
        elif error.startswith("exec_command") and len(self._unseen) == 1:
            tool, args = "Bash", {"command": self._unseen.pop()}
        result = {"ok": False, "output": error, "batch": self.batch}
        return {"id": f"{call_id}:{self.batch}", "tool": tool, "args": args, **result}


def _call_of(item: dict[str, Any]) -> Call | None:
    """Under the names that the hooks use."""
    args: Any
    match item:
        case {"type": "CommandExecution", "command": [*_, command]}:
            tool, args, output = "Bash", {"command": command}, item.get("aggregated_output")
        case {"type": "FileChange", "changes": dict(changes)}:
            tool, args = "apply_patch", {"command": _patch(changes)}
            output = item.get("stderr") or item.get("stdout")
        case {"type": "McpToolCall", "server": server, "tool": name}:
            tool, args = f"mcp__{server}__{name}", _parsed(item.get("arguments"))
            output = item.get("result") or _parsed(item.get("error")).get("message")
        case _:
            return None
    call = {"id": item["id"], "tool": tool, "args": args, "output": text_of(output)}
    return call | {"ok": item["status"] == "completed"}


def _refused(call: Call, output: str) -> Call:
    """A rule or the automatic reviewer gives its reason, where a person's refusal has none."""
    by_rule = "ejected" in output and ("by user" not in output or "approval settings" in output)
    if by_rule:
        return call | {"output": output.rpartition("Script error:\n")[2], "refused": True}
    return call | {"ok": None, "rejected": True}


def _patch(changes: dict[str, Any]) -> str:
    lines = [_PATCH]
    for path, change in changes.items():
        lines.append(f"*** {change['type'].title()} File: {path}")
        if change.get("move_path"):
            lines.append(f"*** Move to: {change['move_path']}")
        if change["type"] == "add":
            lines += (f"+{line}" for line in change["content"].splitlines())
        diff = change.get("unified_diff", "").splitlines()
        lines += ("@@" if line.startswith("@@") else line for line in diff)
    return "\n".join([*lines, "*** End Patch"])


def _parsed(arguments: Any) -> dict[str, Any]:
    try:
        value = fastjson.loads(arguments.encode()) if isinstance(arguments, str) else arguments
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _commands(script: str) -> list[str]:
    """Those that the script spells out."""
    found = []
    for call in script.split("exec_command(")[1:]:
        value = call.partition("cmd")[2].lstrip("\"' ").removeprefix(":").lstrip()
        found.append(_literal(value, 0))
    return list(filter(None, found))


def _literal(script: str, start: int) -> str:
    """The JavaScript string that opens at `start`, or nothing if it is computed."""
    quote, text = script[start : start + 1], list[str]()
    if quote not in ("'", '"', "`"):
        return ""
    rest = iter(script[start + 1 :])
    for character in rest:
        if character == quote:
            whole = "".join(text)
            return "" if quote == "`" and "${" in whole else whole
        escaped = next(rest, "") if character == "\\" else None
        text.append(character if escaped is None else _ESCAPES.get(escaped, escaped))
    return ""
