"""The events that every source is turned into. Unknown fields are ignored here."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MAX_ID_LENGTH = 200

Identifier = Annotated[str, Meta(min_length=1, max_length=MAX_ID_LENGTH)]
TokenCount = Annotated[int, Meta(ge=0, le=10**12)]
LineCount = Annotated[int, Meta(ge=0, le=10**7)]
Dollars = Annotated[float, Meta(ge=0, le=10**9)]


class BaseEvent(Struct, frozen=True, kw_only=True, tag_field="type"):
    session: Identifier
    id: Identifier | None = None
    time: datetime | None = None


class SessionStart(BaseEvent, frozen=True, tag="session_start"):
    host: str = ""
    agent: str = ""
    model: str = ""
    cwd: str = ""
    parent: Annotated[str, Meta(max_length=MAX_ID_LENGTH)] = ""
    profile: str = ""
    title: str = ""
    user: str = ""
    machine: str = ""
    branch: str = ""
    commit: str = ""


class Prompt(BaseEvent, frozen=True, tag="prompt"):
    text: str
    by: str = ""

    @property
    def is_own(self) -> bool:
        return self.by == "cogneti"

    @property
    def is_persons(self) -> bool:
        """A hook, a notification or the agent's own schedule writes as the host."""
        return self.by not in ("cogneti", "host")


class Message(BaseEvent, frozen=True, tag="message"):
    text: str


class ToolCall(BaseEvent, frozen=True, tag="tool_call"):
    tool: str
    args: Any = None
    ok: bool | None = None
    output: str = ""
    duration_ms: Annotated[float, Meta(ge=0)] | None = None
    # Senders have their own fields of these names, such as an HTTP status, so any value passes.
    status: Any = None
    batch: Any = None  # One value for the calls that a model issued before it saw their results.
    # Lines added and removed by path, counted before `args` were cut short.
    changed_lines: dict[str, tuple[LineCount, LineCount]] | None = None

    @property
    def is_cancelled(self) -> bool:
        """It never ran, or someone else cut it short."""
        return bool(self.status == "cancelled")

    @property
    def is_running(self) -> bool:
        """It goes on in the background. Its result comes as a later call."""
        return bool(self.status == "running")


class Usage(BaseEvent, frozen=True, tag="usage"):
    input_tokens: TokenCount
    output_tokens: TokenCount
    cache_read_tokens: TokenCount = 0
    cache_write_tokens: TokenCount = 0
    cache_write_1h_tokens: TokenCount = 0  # The part of those that is kept for an hour.
    tier: str = ""
    # The same in each session that holds a copy of the reply.
    reply_key: Annotated[str, Meta(max_length=MAX_ID_LENGTH)] = ""
    model: str = ""

    @property
    def context(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


class Approval(BaseEvent, frozen=True, tag="approval"):
    status: Literal["requested", "granted", "denied"]
    tool: str
    args: Any = None
    text: str = ""  # The person's words, with a denial.


class Interrupt(BaseEvent, frozen=True, tag="interrupt"):
    """A person stopped the turn."""


class Compaction(BaseEvent, frozen=True, tag="compaction"):
    pass


class Stop(BaseEvent, frozen=True, tag="stop"):
    error: str = ""  # Why the model's API ended the turn.
    pending: bool = False  # Background work is still running.
    reported_cost: Dollars | None = None  # The host's own total so far, with subagents.


class SessionEnd(BaseEvent, frozen=True, tag="session_end"):
    outcome: Literal["success", "failure"] | None = None
    reported_cost: Dollars | None = None


Event = (
    SessionStart
    | Prompt
    | Message
    | ToolCall
    | Usage
    | Approval
    | Interrupt
    | Compaction
    | Stop
    | SessionEnd
)
