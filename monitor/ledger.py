"""Tells new events from repeats, and keeps a session's token totals."""

from collections.abc import Iterable
from operator import add, sub
from typing import NamedTuple, Self

from monitor.engine.events import Event, Usage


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
