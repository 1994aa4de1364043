"""Which files a call changes, whether through an editing tool, a patch or the shell."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from monitor.engine.shell import Command
from monitor.engine.state import Edit
from monitor.engine.text import fingerprint

_BEFORE_KEYS = ("oldstring", "oldstr", "oldtext", "old", "find", "search")
_AFTER_KEYS = ("newstring", "newstr", "newtext", "new", "replace", "replacement")
_CONTENT_KEYS = ("content", "contents", "filetext", "initialcontent", "text", "newsource")
_PATCHED_FILE = re.compile(r"^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ (?:b/)?)(\S+)", re.M)
_SUBSTITUTION = re.compile(r"[\d,]*s(\W)(.+?)\1(.*?)\1\w*")
_WRITERS = frozenset({"cat", "echo", "printf"})


def first_text(args: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if key in args and isinstance(text := args[key], str):
            return text
    return None


def tool_edit(path: str, args: Mapping[str, Any], action: int) -> Edit:
    before, after = first_text(args, _BEFORE_KEYS), first_text(args, _AFTER_KEYS)
    if before is not None and after is not None:
        return Edit(path, fingerprint(before), fingerprint(after))
    if (content := first_text(args, _CONTENT_KEYS)) is not None:
        return Edit(path, 0, fingerprint(content))
    return Edit(path, action, action)


def patch_edits(patch: str) -> Iterator[Edit]:
    parts = _PATCHED_FILE.split(patch)
    for path, body in zip(parts[1::2], parts[2::2], strict=True):
        lines = body.splitlines()
        removed = (line[1:] for line in lines if line[:1] == "-" and line[:4] != "--- ")
        added = (line[1:] for line in lines if line[:1] == "+")
        yield Edit(path, fingerprint("\n".join(removed)), fingerprint("\n".join(added)))


def shell_edits(command: Command, line: str) -> Iterator[Edit]:
    if command.program in _WRITERS or command.program == "tee":
        whole = fingerprint(line)
        paths = command.operands if command.program == "tee" else command.writes
        before = whole if ">>" in line or command.has_flag("a") else 0
        yield from (Edit(path, before, whole) for path in paths if not path.startswith("/dev/"))
    elif command.program in ("sed", "perl") and command.has_flag("i", "--in-place"):
        operands = list(filter(None, command.operands))  # BSD sed takes `-i ''`.
        if len(operands) < 2:
            return
        if match := _SUBSTITUTION.fullmatch(operands[0]):
            yield Edit(operands[-1], fingerprint(match[2]), fingerprint(match[3]))
        else:
            yield Edit(operands[-1], fingerprint(line), fingerprint(line))
    elif command.program in ("patch", "apply_patch") or command.args[:1] == ("apply",):
        yield from patch_edits(line)
