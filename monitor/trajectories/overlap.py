"""Tells which events of a host's log a session already has, from hooks or an earlier import."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import msgspec

from monitor.engine.text import without_own_text

Data = dict[str, Any]
_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_COUNTED = ("tool_call", "usage")


def new_event_ids(logged: Sequence[Data], stored: Sequence[Data]) -> set[str]:
    """The ids of the events in `logged` that add to `stored`. Both are one session's, in order."""
    ids = {event["id"] for event in logged}
    latest = {event["id"]: event for event in stored}
    hooked = {key: event for key, event in latest.items() if "from_log" not in event}
    fresh = {event["id"]: event for event in logged if event["id"] not in latest}
    unmatched = {key: event for key, event in latest.items() if key not in ids}
    # An earlier release may have read the same line into other fields, and so another id.
    reread = {key: each for key, each in unmatched.items() if key not in hooked and _moment(each)}
    _cancel_pairs(fresh, reread, _moment)
    if hooked:
        _cancel_pairs(
            fresh, {key: hooked[key] for key in hooked if key not in ids}, _content, _kind
        )
        _drop_earlier_words(fresh, logged)
    elif latest:
        _drop_words_among_stored(fresh, logged)
    # Counts only grow while a reply is written, so smaller ones are from an older copy of the log.
    grown = (
        each for each in logged if sum(_counts(each)) > sum(_counts(latest.get(each["id"], each)))
    )
    return {*fresh, *(event["id"] for event in grown)}


def _cancel_pairs(
    fresh: dict[str, Data], stored: dict[str, Data], *likenesses: Callable[[Data], Hashable]
) -> None:
    """Hooks and logs often share no id for an event, and may even word it differently."""
    for likeness in likenesses:
        alike: defaultdict[Hashable, list[str]] = defaultdict(list)
        for key, event in stored.items():
            alike[likeness(event)].append(key)
        for key, event in list(fresh.items()):
            if twins := alike[likeness(event)]:
                del fresh[key], stored[twins.pop()]


def _drop_earlier_words(fresh: dict[str, Data], logged: Sequence[Data]) -> None:
    """Events are only appended, so an earlier turn's prompt or message would look current."""
    is_earlier = False
    for event in reversed(logged):
        is_earlier |= event["id"] not in fresh
        is_late_result = event["id"].startswith("result:")  # Its call is counted already.
        if is_earlier and (is_late_result or event["type"] not in _COUNTED):
            fresh.pop(event["id"], None)


def _drop_words_among_stored(fresh: dict[str, Data], logged: Sequence[Data]) -> None:
    """Another file may have held the session's last lines, or its usage. That drops nothing."""
    words = [event for event in logged if event["type"] != "usage"]
    starts = [event["id"] for event in words if event["type"] == "session_start"]
    whereabouts = {key: fresh[key] for key in starts[-1:] if key in fresh}
    first = next((n for n, event in enumerate(words) if event["id"] not in fresh), len(words))
    _drop_earlier_words(fresh, words[first:])
    if starts[1:] and starts[-1] not in whereabouts:
        fresh.pop(starts[0], None)  # It would undo the moves.
    fresh |= whereabouts


def _moment(event: Data) -> Hashable:
    """None for an event that its time and type cannot tell from others."""
    is_known = event["type"] in ("prompt", "stop") and "time" in event
    return (event["type"], event["time"]) if is_known else None


def _content(event: Data) -> Hashable:
    text = without_own_text(str(event.get("text", ""))).strip()
    args = msgspec.json.encode(event.get("args"), order="sorted")
    return event["type"], text, args, _counts(event)


def _kind(event: Data) -> Hashable:
    # Hooks see only some of the messages, so one message cannot stand for another.
    return _content(event) if event["type"] == "message" else event["type"]


def _counts(event: Data) -> tuple[int, ...]:
    if event["type"] != "usage":
        return ()
    return tuple(int(float(event.get(name, 0))) for name in _COUNTS)
