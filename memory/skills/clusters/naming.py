"""Normalises error messages, so that those with one cause share a cluster."""

import re
from typing import NamedTuple

from memory.skills.matching import digest
from monitor.engine import volatile

_CLASS = re.compile(r"\b(?:[A-Z]\w*)?(?:Error|Exception)\b(?=:|$)|\b(?:TS\d{4}|E\d{4})\b")
_ERRNO = re.compile(r"\bE(?:NOENT|ACCES|PERM|EXIST|RESOLVE|ADDRINUSE|CONN[A-Z]+|TIMEDOUT|NOSPC)\b")
_PHRASES = {
    "Command not found": "command not found|is not recognized as",
    "Permission denied": "permission denied|not permitted|unauthorized|forbidden",
    "Not found": "no such file|not found|does not exist|cannot find",
    "Connection": "connection (?:refused|reset)|could not (?:connect|resolve)",
    "Timeout": "timed out|timeout",
    "Test failure": "^fail(?:ed)?[: ]",
}
_FOLDERS = re.compile(r"(?<![\w:/.@-])(?:[A-Za-z]:|~|\.{1,2})?(?:[/\\][\w.@+-]+)+[/\\](?=[\w.])")
_PATH = re.compile(r"(?:…|[\w.@+-]*)(?:/[\w.@+-]+)+|\b[\w-]+\.(?:py|[jt]sx?|go|rs|java|json|txt)\b")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`|‘[^’]*’)""")
_NUMBER = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b|(?<![A-Za-z\d])\d+(?:\.\d+)*")
_PLACE = re.compile(r"(?<=\bline )\d+|(?<=\w:)\d+(?::\d+)?")


class Name(NamedTuple):
    type: str
    message: str
    cluster: str
    signature: str


def name(line: str, fallback: str) -> Name:
    """A missing module is one cluster, whichever it is. A remedy is only for the same module."""
    kind = _type(line) or fallback
    specific = _PLACE.sub("#", without_folders(volatile.mask(line.removeprefix("E "))))
    message = _NUMBER.sub("#", _PATH.sub("PATH", _QUOTED.sub("'…'", specific)))
    message = message.removeprefix(f"{kind}: ")
    return Name(kind, message, digest(kind, message.casefold()), digest(specific.casefold()))


def without_folders(line: str) -> str:
    return _FOLDERS.sub("…/", line)


def _type(line: str) -> str:
    if classes := [found for found in _CLASS.findall(line) if found != "Error"]:
        return str(classes[0])
    if code := _ERRNO.search(line):
        return code[0]
    return next((kind for kind, words in _PHRASES.items() if re.search(words, line, re.I)), "")
