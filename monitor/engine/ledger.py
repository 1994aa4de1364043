"""Tells new events from repeats, and keeps a session's totals of tokens and turns."""

from collections.abc import Iterable
from operator import add, sub
from typing import NamedTuple, Self

from monitor.engine.events import Approval, Event, Interrupt, Message, Prompt, Stop, ToolCall, Usage


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @classmethod
    def of(cls, usage: Usage) -> Self:
        return cls(
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
        )

    def plus(self, other: "Tokens", sign: int = 1) -> "Tokens":
        return Tokens._make(map(add if sign > 0 else sub, self, other))


NO_TOKENS = Tokens()


class Tally(NamedTuple):
    """How people steered a session."""

    turns: int = 0
    interrupts: int = 0
    rejections: int = 0
    just_rejected: bool = False  # An interrupt now would only accompany that.

    def after(self, event: Event) -> "Tally":
        turns, interrupts, rejections, just_rejected = self
        match event:
            case Approval(status="denied"):
                return Tally(turns, interrupts, rejections + 1, just_rejected=True)
            case Interrupt():
                return Tally(turns, interrupts + (not just_rejected), rejections)
            case Stop():
                return Tally(turns + 1, interrupts, rejections)
            case Prompt() | Message() | ToolCall(ok=True) if just_rejected:
                return Tally(turns, interrupts, rejections)
        return self


def tokens_json(tokens: Tokens | None) -> dict[str, int | None]:
    return tokens._asdict() if tokens else dict.fromkeys(Tokens._fields)


def revision(event: Event) -> str:
    """Usage may be sent again under one id with new counts. Each set of counts is a revision."""
    return " ".join(map(str, Tokens.of(event))) if isinstance(event, Usage) else ""


class Ledger:
    def __init__(self, known: Iterable[tuple[str, str]] = ()) -> None:
        """`known` holds the id and revision of earlier events, oldest first."""
        self._revisions: dict[str, tuple[str, ...]] = {}
        for event_id, counts in known:
            self._revisions[event_id] = (*self._revisions.get(event_id, ()), counts)

    def admit(self, event: Event) -> Tokens | None:
        """What the event adds to the totals, or None if it is a repeat."""
        if not event.id:
            return Tokens.of(event) if isinstance(event, Usage) else NO_TOKENS
        counts = revision(event)
        earlier = self._revisions.get(event.id, ())
        if earlier and (counts in earlier or not counts or not earlier[-1]):
            return None
        self._revisions[event.id] = (*earlier, counts)
        if not isinstance(event, Usage):
            return NO_TOKENS
        replaced = Tokens(*map(int, earlier[-1].split())) if earlier else Tokens()
        return Tokens.of(event).plus(replaced, sign=-1)
