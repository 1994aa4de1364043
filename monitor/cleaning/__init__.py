"""Checks and cleans an event, once. Storage and the engine see only what comes out of here."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple, get_args

import msgspec

from monitor.cleaning import commands
from monitor.cleaning.values import CUT, clean_id, clean_text, clean_value, storable
from monitor.engine.actions import describe
from monitor.engine.events import Event
from monitor.engine.profile import Profile
from monitor.engine.work import changed_lines
from monitor.lib.errors import CognetiError

MAX_FIELDS = 100
_LONGEST_COUNTED = 500_000
_KINDS = {kind.__struct_config__.tag: kind for kind in get_args(Event)}


class CleanEvent(NamedTuple):
    data: dict[str, Any]  # As stored and exported, unknown fields included.
    event: Event
    profile: Profile | None = None  # What an export says scored the session from here on.


def clean_event(raw: Any, default_time: datetime | None = None) -> CleanEvent:
    if not isinstance(raw, dict):
        raise CognetiError("an event must be a JSON object")
    if len(raw) > MAX_FIELDS:
        raise CognetiError(f"an event has more than the limit of {MAX_FIELDS} fields")
    data = {}
    for key, value in raw.items():
        if value is None:
            continue
        if clean := _FIELDS.get(key):
            data[key] = clean(value)
        else:
            data[storable(key[:200])] = clean_value(value)
    if "output" in data and commands.prints_a_secret(_command(data.get("args"))):
        data["output"] = clean_text(commands.without_lone_words(data["output"]))
    if "changed_lines" not in data and (counts := _lines_before_cut(raw, data)):
        data["changed_lines"] = clean_value(counts)
    if default_time and "time" not in data:
        data["time"] = default_time.isoformat()
    try:
        return CleanEvent(data, parse_event(data))
    except msgspec.ValidationError as error:
        raise CognetiError(str(error).replace("`$.", "`")[:300]) from error


def parse_event(data: dict[str, Any]) -> Event:
    # msgspec analyses a union anew on each call, so it is left only the events of no known type.
    tag = data.get("type")
    kind: Any = _KINDS.get(tag, Event) if isinstance(tag, str) else Event
    event: Event = msgspec.convert(data, kind, strict=False)
    return event


def _lines_before_cut(raw: dict[str, Any], data: dict[str, Any]) -> dict[str, list[int]]:
    """A long edit loses its middle, and with it the only way to count its lines."""
    if data.get("args") == raw.get("args") or CUT not in str(data["args"]):
        return {}
    whole = storable(json.dumps(raw["args"], ensure_ascii=False))
    if len(whole) > _LONGEST_COUNTED:
        return {}
    action = describe(str(data.get("tool")), json.loads(whole))
    return {path: list(counts) for path, counts in changed_lines(action).items()}


def _command(args: Any) -> str:
    command = args.get("command") or args.get("cmd") if isinstance(args, dict) else args
    if isinstance(command, list):
        return " ".join(map(str, command))
    return command if isinstance(command, str) else ""


def _clean_identifier(value: Any) -> Any:
    return storable(str(value)) if type(value) in (str, int) else clean_value(value)


def _clean_batch(value: Any) -> Any:
    return clean_id(value) if isinstance(value, str) else clean_value({"batch": value})["batch"]


def _clean_keyword(value: Any) -> Any:
    if not isinstance(value, str):
        return clean_value(value)
    return value if value in _KINDS else clean_text(value).strip().lower()


def _clean_output(value: Any) -> str:
    cleaned = clean_value(value)
    if isinstance(cleaned, str):
        return cleaned
    return clean_text(json.dumps(cleaned, ensure_ascii=False))


def _clean_time(value: Any) -> str:
    try:
        time = datetime.fromisoformat(value.strip().upper())
        return (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)).isoformat()
    except (AttributeError, ValueError, OverflowError) as error:
        raise CognetiError(
            f"`time` must be ISO 8601, such as 2026-01-31T09:30:00Z, not {ascii(value)[:60]}"
        ) from error


_FIELDS: dict[str, Callable[[Any], Any]] = {
    **{name: clean_value for kind in _KINDS.values() for name in kind.__struct_fields__},
    **dict.fromkeys(("session", "id", "parent", "reply_key"), _clean_identifier),
    "batch": _clean_batch,
    **dict.fromkeys(("type", "status", "outcome", "by"), _clean_keyword),
    "output": _clean_output,
    "time": _clean_time,
}
