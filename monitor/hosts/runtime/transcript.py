"""Follows a host's own log, which holds the usage and messages that no hook carries."""

from __future__ import annotations

import os

from monitor.hosts.runtime import fastjson
from monitor.hosts.runtime.text import KEPT_AT_EACH_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 8 * 1024 * 1024


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def tail(path: str) -> str:
    """The end of a file that a command wrote to."""
    if not (end := size(path)):
        return ""
    with open(path, "rb") as file:
        file.seek(max(0, end - KEPT_AT_EACH_END))
        return file.read(KEPT_AT_EACH_END).decode(errors="replace").strip()


def records(path: str, offset: int, marks: tuple[bytes, ...]) -> tuple[list[Any], int]:
    """The whole records after `offset` that hold one of `marks`, and where to go on from."""
    end = size(path)
    if end <= offset:
        return [], end or offset
    with open(path, "rb") as file:
        start = file.seek(max(offset, end - MAX_BYTES))
        *lines, unfinished = file.read(end - start).split(b"\n")
    found = (_parsed(line) for line in lines if any(mark in line for mark in marks))
    return [each for each in found if isinstance(each, dict)], end - len(unfinished)


def count_skipped(path: str, offset: int, marks: tuple[bytes, ...]) -> int:
    """How many such records begin too far from the end for `records` to read them."""
    count, start = 0, size(path) - MAX_BYTES
    if offset < start:
        with open(path, "rb") as file:
            file.seek(offset)
            while file.tell() < start and (line := file.readline()):
                count += any(mark in line for mark in marks)
    return count


def _parsed(line: bytes) -> Any:
    try:
        return fastjson.loads(line)
    except ValueError:
        return None
