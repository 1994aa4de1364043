"""Which files a call changes, whether through an editing tool, a patch or the shell."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from monitor.engine.shell import Command
from monitor.engine.text import fingerprint

MAX_PATH_LENGTH = 300
EDITORS = frozenset("cat echo printf tee sed perl patch apply_patch git".split())

_BEFORE_KEYS = ("oldstring", "oldstr", "oldtext", "old", "find", "search")
_AFTER_KEYS = ("newstring", "newstr", "newtext", "new", "replace", "replacement")
_CONTENT_KEYS = ("content", "contents", "filetext", "initialcontent", "text", "newsource")
_PATCHED_FILE = re.compile(
    r"^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?)(\S[^\t\r\n]*)", re.MULTILINE
)
_SUBSTITUTION = re.compile(r"[\d,]*s(\W)(.+?)\1(.*?)\1\w*")
_INSERTION = re.compile(r"(?:\d+|/[^/]+/) ?[ia]\\?\s*(.+)", re.DOTALL)
_BLOCK_MARK = re.compile(r"^(?:[<-]{7} SEARCH|={7}|[>+]{7} REPLACE)\r?$", re.MULTILINE)
_DELETION = re.compile(r"/(.+?)/(?:,.+)?d")


class Edit(Struct, frozen=True, array_like=True):
    """A change to one file, as fingerprints. `before` is 0 when the whole file was written."""

    path: str
    before: int
    after: int


class Change(Struct, frozen=True):
    """The text that a call takes out of a file, and the text that it puts in."""

    path: str
    before: str | None  # None when the whole file is written.
    after: str
    deletes: bool = False

    def as_edit(self) -> Edit:
        before = 0 if self.before is None else fingerprint(self.before)
        return Edit(self.path[:MAX_PATH_LENGTH], before, fingerprint(self.after))


def named(args: Mapping[str, Any]) -> dict[str, Any]:
    """Hosts spell one argument as `file_path` or `filePath`."""
    return {key.replace("_", "").lower(): args[key] for key in sorted(args)}


def first_text(args: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if key in args and isinstance(text := args[key], str):
            return text
    return None


def tool_change(path: str, args: Mapping[str, Any], encoded: str) -> Change:
    listed = args.get("edits")
    parts: list[Mapping[str, Any]] = []
    if isinstance(listed, list):
        parts = [named(each) for each in listed if isinstance(each, dict)]
    pairs = [(first_text(e, _BEFORE_KEYS), first_text(e, _AFTER_KEYS)) for e in parts or [args]]
    if known := [(old, new) for old, new in pairs if old is not None and new is not None]:
        before, after = map("\n".join, zip(*known, strict=True))
        return Change(path, before, after)
    if (blocks := _BLOCK_MARK.split(first_text(args, ("diff",)) or "")[1:]) and not len(blocks) % 3:
        return Change(path, "".join(blocks[::3]), "".join(blocks[1::3]))
    if "insertline" in args:
        return Change(path, "", first_text(args, (*_AFTER_KEYS, "inserttext")) or "")
    if (content := first_text(args, _CONTENT_KEYS)) is not None:
        return Change(path, None, content)
    return Change(path, encoded, encoded)


def patch_changes(patch: str) -> list[Change]:
    parts, changes = _PATCHED_FILE.split(patch), []
    for verb, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = body.splitlines()
        removed = "\n".join(line[1:] for line in lines if line[:1] == "-" and line[:4] != "--- ")
        added = "\n".join(line[1:] for line in lines if line[:1] == "+")
        before = None if verb == "Add" else removed
        changes.append(Change(path.rstrip(), before, added, verb == "Delete"))
    return changes


def shell_changes(command: Command, line: str) -> list[Change]:
    """For a command of one of the `EDITORS`."""
    if command.program in ("sed", "perl"):
        return _in_place(command, line) if command.has_flag("i", "--in-place") else []
    if command.program in ("patch", "apply_patch", "git"):
        applies = command.program != "git" or command.args[:1] == ("apply",)
        return patch_changes(line) if applies else []
    paths = command.operands if command.program == "tee" else command.writes
    before = line if paths and (">>" in line or command.has_flag("a")) else None
    return [Change(path, before, line) for path in paths if not path.startswith("/dev/")]


def _in_place(command: Command, line: str) -> list[Change]:
    operands = list(filter(None, command.operands))  # BSD sed takes `-i ''`.
    if len(operands) < 2:
        return []
    if match := _SUBSTITUTION.fullmatch(operands[0]):
        return [Change(operands[-1], match[2], match[3])]
    if match := _DELETION.fullmatch(operands[0]):
        return [Change(operands[-1], match[1], "")]
    if match := _INSERTION.fullmatch(operands[0]):
        return [Change(operands[-1], "", match[1])]
    return [Change(operands[-1], line, line)]
