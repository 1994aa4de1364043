"""Reads a trajectory file or a host's own log, told apart by content, as clean events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from monitor.cleaning import CleanEvent, clean_event
from monitor.engine import Profile
from monitor.hosts import logs
from monitor.hosts.logs.reader import Reader
from monitor.lib.errors import CognetiError
from monitor.lib.record import Record
from monitor.trajectories.records import Found, read_records

DERIVED_TYPES = ("cognitive_state", "reflection", "cleanup")
_COMMON_TYPES = ("tool_call", "message", "usage")
# A file that shows no sign of a known format within so many records is something else.
_PATIENCE = 1000


class NotALogError(CognetiError):
    pass


@dataclass(frozen=True)
class Reporter:
    """Told of each record that had to be skipped, and of the bytes read so far."""

    skipped: Callable[[str], None]
    advanced: Callable[[int], None] = lambda count: None


def read_events(path: Path, reporter: Reporter) -> Iterator[CleanEvent]:
    """A bad record costs only itself, but a file in no known format is an error."""

    def skipped(problem: str) -> None:
        reporter.skipped(f"{path}, {problem}")

    records = read_records(path, reporter.advanced)
    opening: list[Found] = []
    for place, value in records:
        opening.append((place, value))
        if isinstance(value, dict) and (reader := logs.reader_for(Record(value))):
            yield from _native(reader, chain(opening, records), skipped)
            return
        if _fault_as_event(value) is None:
            yield from _trajectory(chain(opening, records), skipped)
            return
        if len(opening) > _PATIENCE:
            break
    cause = f" ({opening[0][0]}: {_fault_as_event(opening[0][1])})" if opening else ""
    raise NotALogError(f"{path} holds no events in a format that Cogneti knows{cause}")


def _trajectory(records: Iterator[Found], skipped: Callable[[str], None]) -> Iterator[CleanEvent]:
    profiles: dict[str, Profile] = {}
    for place, value in records:
        try:
            kind = value.get("type") if isinstance(value, dict) else None
            if kind not in _COMMON_TYPES:
                kind = _record(value).keyword("type")
            if kind == "profile":
                record = _record(value)
                profiles[record.text("session")] = _profile(record)
            elif kind not in DERIVED_TYPES:
                clean = clean_event(value)
                profile = profiles.pop(clean.event.session, None)
                yield clean._replace(profile=profile) if profile else clean
        except CognetiError as error:
            skipped(f"{place}: {error}")


def _native(
    kind: type[Reader], records: Iterator[Found], skipped: Callable[[str], None]
) -> Iterator[CleanEvent]:
    place = ""
    reader = kind(lambda problem: skipped(f"{place}, {problem}"))
    for place, value in records:
        try:
            reader.read(_record(value))
        except CognetiError as error:
            skipped(f"{place}: {error}")
        yield from reader.take_events(at_end=False)
    yield from reader.take_events(at_end=True)


def _fault_as_event(value: Any) -> CognetiError | None:
    try:
        clean_event(_record(value).fields)
    except CognetiError as error:
        return error
    return None


def _record(value: Any) -> Record:
    if isinstance(value, CognetiError):
        raise value
    return Record(value)


def _profile(record: Record) -> Profile:
    try:
        profile = msgspec.convert(record.get("profile"), Profile, strict=False)
        encoded = msgspec.json.encode(profile)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise CognetiError(f"bad profile: {error}") from error
    if rb"\u0000" in encoded.replace(rb"\\", b""):
        raise CognetiError("bad profile: it holds a NUL character")
    return profile
