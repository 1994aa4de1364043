"""Parts of a long text, each small enough for an agent's context."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import re2

from monitor.lib.errors import CognetiError

REPLY_LENGTH = 8000
MAX_MATCHES = 30
PATTERN_LENGTH = 500
_PREVIEW_EDGE = 200
_AROUND_MATCH = 100


@dataclass
class Range:
    text: str
    first_line: int
    last_line: int
    next_offset: int | None  # Where to go on from, if the range did not fit.


@dataclass
class Match:
    line: int
    offset: int
    text: str


@dataclass
class Matches:
    matches: list[Match]
    next_line: int | None  # Where to search on from, if there are more.


def preview(text: str) -> str:
    if len(text) <= 2 * _PREVIEW_EDGE:
        return text
    return f"{text[:_PREVIEW_EDGE]}\n[…]\n{text[-_PREVIEW_EDGE:]}"


def line_count(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1


def read(text: str, *, start: int = 1, end: int | None = None, offset: int | None = None) -> Range:
    """Lines `start` to `end`, from 1. An `offset` in characters takes the place of `start`."""
    starts = _line_starts(text)
    if not 1 <= start < len(starts):
        raise CognetiError(f"`start` must be from 1 to {len(starts) - 1}, the last line")
    if offset is not None and not 0 <= offset < len(text):
        raise CognetiError(f"`offset` must be from 0 to {len(text) - 1}")
    first = starts[start - 1] if offset is None else offset
    wanted = min(starts[-1 if end is None else min(max(end, 0), len(starts) - 1)], len(text))
    if wanted <= first:
        raise CognetiError("`end` lies before the start")
    last = min(wanted, first + REPLY_LENGTH)
    if last < wanted:
        last = text.rfind("\n", first, last) + 1 or last
    lines = bisect_right(starts, first), bisect_right(starts, last - 1)
    return Range(text[first:last], *lines, last if last < wanted else None)


def search(text: str, pattern: str, *, regex: bool = False, start: int = 1) -> Matches:
    """The first match on each line, in any letter case. RE2 takes linear time on any pattern."""
    if not 0 < len(pattern) <= PATTERN_LENGTH:
        raise CognetiError(f"`pattern` must have from 1 to {PATTERN_LENGTH} characters")
    options = re2.Options()
    options.literal, options.case_sensitive, options.log_errors = not regex, False, False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        raise CognetiError(f"`pattern` is not a regular expression: {error}") from error
    matches: list[Match] = []
    offset = 0
    for number, line in enumerate(text.split("\n"), 1):
        if number >= start and (found := compiled.search(line)):
            if len(matches) == MAX_MATCHES:
                return Matches(matches, number)
            left = max(found.start() - _AROUND_MATCH, 0)
            shown = line[left : left + 2 * _AROUND_MATCH + 40]
            matches.append(Match(number, offset + found.start(), shown))
        offset += len(line) + 1
    return Matches(matches, None)


def _line_starts(text: str) -> list[int]:
    """With one more for the end of the last line."""
    return [0, *accumulate(len(line) + 1 for line in text.removesuffix("\n").split("\n"))]
