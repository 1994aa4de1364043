"""mini-swe-agent's trajectories: commands in fenced text (version 1) or as tool calls (2)."""

import re
from collections.abc import Callable
from hashlib import blake2b

from monitor.engine.ledger import Tokens
from monitor.hosts.logs.reader import Reader, split_prompt, unknown
from monitor.hosts.runtime.claude_records import billing
from monitor.lib.record import Record, unpacked

_FENCED = re.compile(r"```(?:bash|mswea_bash_command)[^\S\n]*\n(.*?)\n```", re.DOTALL)
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d+)</returncode>\s*")
_TIMED_OUT = re.compile(r"The last command <command>.*</command> timed out", re.DOTALL)


class MiniSweAgent(Reader):
    name = "mini-swe-agent"

    def __init__(self, skipped: Callable[[str], None]) -> None:
        super().__init__(skipped)
        self._waiting: list[str] = []

    @staticmethod
    def recognises(record: Record) -> bool:
        marked = record.get("info.mini_version", "info.model_stats")
        return record.keyword("trajectory_format").startswith("mini-swe-agent") or (
            bool(marked) and "messages" in record.fields and "trajectory" not in record.fields
        )

    def read(self, record: Record) -> None:
        messages = record.items("messages")
        replies = (n for n, each in enumerate(messages) if _is_reply(each))
        if (first_reply := next(replies, None)) is None:
            return
        self.session = _named(messages[: first_reply + 1])
        self.time, self._waiting = None, []
        self.describe(
            title=record.text("instance_id"),
            model=record.text("info.config.model.model_name"),
            cwd=record.text("info.config.environment.cwd"),
        )
        for number, fields in enumerate(messages):
            with self.item(f"message {number + 1}"):
                self._message(Record(fields), is_task=number < first_reply)
        if record.text("info.exit_status"):  # Version 1 has no message for its exit.
            self.stop()

    def _message(self, message: Record, *, is_task: bool) -> None:
        times = ("extra.timestamp", "timestamp", "extra.response.created", "created_at")
        self.time = message.time(*times) or self.time
        role = message.keyword("role", "type")
        if _is_reply(message.fields):
            self._reply(message)
        elif role not in ("system", "user", "tool", "function_call_output", "exit"):
            raise unknown(role)
        elif message.get("extra.interrupt_type") == "UserRejection":
            words = message.prose("content").partition("following message: ")[2]
            for call in self._waiting:
                self.call_rejected(call, words)
            self._waiting = []
        elif message.get("extra.interrupt_type") == "UserInterruption":
            self.interrupt()
            self.prompt(message.prose("content").removeprefix("Interrupted by user: "))
            self._waiting = []
        elif self._waiting:
            self.call_ended(self._waiting.pop(0), *_result(message))
        elif role == "user" and (is_task or message.get("extra.interrupt_type") == "UserNewTask"):
            if not is_task:
                self.stop()
            self.prompt(message.prose("content"))
        if role == "exit":
            self.stop()
        # A reply with no valid command is kept only on the complaint about it.
        response = message.record("extra.response") if _has_response(message) else message
        if usage := response.record("usage"):
            pricing = billing({"service_tier": response.get("service_tier")} | usage.fields)
            self.usage(self.unique("reply"), _tokens(usage), response.text("model"), **pricing)

    def _reply(self, reply: Record) -> None:
        said = (item.prose("content") for item in reply.records("output") if item.get("role"))
        text = reply.prose("content") or "\n".join(said)
        self.message(text)
        if "actions" in reply.record("extra").fields:
            commands = [action.text("command") for action in reply.records("extra.actions")]
        elif calls := reply.records("tool_calls"):
            arguments = (Record(unpacked(call.get("function.arguments"))) for call in calls)
            commands = [each.text("command") for each in arguments]
        else:  # The agent runs nothing unless there is exactly one.
            commands = fenced if len(fenced := _FENCED.findall(text)) == 1 else []
        self._waiting = [self.unique("bash") for _ in commands]
        for call, command in zip(self._waiting, commands, strict=True):
            self.call_began(call, "bash", {"command": command.strip()}, self._waiting[0])


def _is_reply(fields: object) -> bool:
    message = Record(fields if isinstance(fields, dict) else {})
    return str(message.get("role", "object")).lower() in ("assistant", "response")


def _has_response(message: Record) -> bool:
    return isinstance(message.get("extra.response"), dict)


def _named(opening: list[object]) -> str:
    """A run has no id, and its instance is run many times. Its task and first reply name it."""
    marks = [
        (each.prose("content"), each.text("extra.response.id", "id"), each.time("extra.timestamp"))
        for each in (Record(fields) for fields in opening if isinstance(fields, dict))
    ]
    return f"mini-{blake2b(ascii(marks).encode(), digest_size=6).hexdigest()}"


def _result(message: Record) -> tuple[str, bool | None]:
    text = message.prose("content", "output")
    if message.get("extra.exception_info") == "action was not executed":
        return "", None  # Written for the command that submits the work, which did run.
    if message.get("extra.returncode") is not None:
        output = message.text("extra.raw_output", "extra.exception_info")
        has_raw = "raw_output" in message.record("extra").fields
        return output if has_raw else text, message.exited_well("extra.returncode")
    if code := _RETURN_CODE.match(text):
        output = text[code.end() :].removeprefix("<output>\n").removesuffix("</output>")
        return output, code[1] == "0"
    return text, False if _TIMED_OUT.match(text) else None


def _tokens(usage: Record) -> Tokens:
    details = usage.record("prompt_tokens_details", "input_tokens_details")
    return split_prompt(
        usage.count("prompt_tokens", "input_tokens"),
        usage.count("completion_tokens", "output_tokens"),
        details.count("cached_tokens") or usage.count("cache_read_input_tokens"),
        usage.count("cache_creation_input_tokens") or details.count("cache_write_tokens"),
    )
