"""Masks what changes between two runs of the same thing: times, pids, seeds, addresses."""

import re

from monitor.engine.pattern_set import PatternSet

_UNIT = r"(?:[nµum]?s|m?secs?|(?:milli)?seconds?|m|mins?|minutes?|h|hrs?|hours?|мс|с|сек|秒|毫秒)"
_NUMBERS = re.compile(
    rf"""(?=\d)(?<![\d.])(?<!ETA\ )(?<!ETA:\ )(?:
      \d{{4}}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?
    | (?<![\w:])\d{{1,2}}:\d\d(?::\d\d)?(?:[.,:]\d+)?
    | (?:\d++(?:[.,]\d++)?\ ?{_UNIT}(?![a-zа-я])\ ?)++(?!remaining|left)
    | \d{{8}}[T_-]\d{{6}}
    | \d{{3,7}}(?=\ +(?:Segmentation|Killed|Aborted|Terminated|\w+\.(?:go|cc):\d+\]))
    | 1\d{{9}}(?:\d{{3}}){{0,3}}(?:\.\d+)?\b
    | 0x[0-9a-fA-F]{{6,}}
    | \d++(?:\.\d+)?\ ?[kKMG]?i?(?:B|it)/s
    | (?<=\w\[)\d{{3,7}}(?=\]:) | (?<=\]\ )\d{{3,7}}(?=\s|$) | (?<===)\d+(?===)
    )""",
    re.VERBOSE,
)
_LABELLED = re.compile(
    r"""(?:pg?id(?:\ of|\ is)?|elapsed\w*|duration\w*|latency\w*|time(?:stamp|_?ms|_total)?|seed)
    \W{1,4}\d[\d.]*
    |\b(?:(?:tid|process(?:\ id)?|thread|node(?=:)|took|pytest(?=-))\W{1,4}\d[\d.]*
    |(?:request|trace|chunk)[ _-]?id\W{1,4}[\w-]+
    |tmp[\w.]{6,}
    |[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})""",
    re.VERBOSE | re.IGNORECASE,
)
# What each of the two above needs at the least.
_hinted = PatternSet(
    rf"\d:\d\d|\d ?{_UNIT}(?:[^a-z]|$)|\d{{8}}|0x[0-9a-fA-F]{{6}}|(?:B|it)/s|\d\]:|\] \d{{3}}|\d=="
    r"|\d +(?:Segmentation|Killed|Aborted|Terminated|\S+\.(?:go|cc):)",
    r"(?i)(?:pg?id(?: of| is)?|(?:elapsed|duration|latency)\w*|time(?:stamp|_?ms|_total)?|seed"
    r"|\b(?:tid|process(?: id)?|thread|node|took|pytest))\W{1,4}\d"
    r"|\b(?:(?:request|trace|chunk)[ _-]?id|tmp[\w.]{6})|-[0-9a-f]{4}-[0-9a-f]{12}",
)
_DIGITS = re.compile(r"\s*\d+")
_CUT = re.compile(r"\[\.\.\. cut \d+ chars \w+ \.\.\.\]")
_EDGE = 700


def mask(text: str) -> str:
    if not (hinted := _hinted(text)):
        return text
    masked = _NUMBERS.sub("#", text) if 0 in hinted else text
    masked = _LABELLED.sub("#", masked) if 1 in hinted else masked
    if masked != text and _CUT.search(masked):
        # The middle that was cut has times in it too, and they move the places of the cut.
        return masked[:_EDGE] + masked[-_EDGE:]
    return masked


def mask_digits(text: str) -> str:
    return _DIGITS.sub("#", text)
