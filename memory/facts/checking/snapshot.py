"""The files of one commit, each parsed into an outline when it is first needed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import re2

from memory.facts.checking.deadline import Deadline
from memory.facts.code.formats import format_of
from memory.facts.code.outline import Outline


class Entry(NamedTuple):
    blob: str  # Empty for a symbolic link or a submodule, which is never followed.
    size: int


class File(NamedTuple):
    path: str
    format: str
    outline: Outline


Loader = Callable[[dict[str, Entry], Deadline], Iterator[tuple[str, Outline]]]


@dataclass(eq=False)
class Snapshot:
    commit: str
    entries: dict[str, Entry]
    load: Loader
    _files: dict[str, File] = field(default_factory=dict)

    def files(self, paths: list[str], deadline: Deadline) -> list[File]:
        """Raises `OutOfTimeError`, but keeps what it has read for the next try."""
        if missing := {path: self.entries[path] for path in paths if path not in self._files}:
            for path, outline in self.load(missing, deadline):
                self._files[path] = File(path, format_of(path), outline)
        return [self._files[path] for path in paths]

    def matching(self, pattern: str, loosely: bool = False) -> list[str]:
        """The files at or under a path or glob. Loosely, it may start in any folder."""
        if not pattern:
            return list(self.entries)
        if pattern in self.entries:
            return [pattern]
        # A folder may really be named `[id]`, so the pattern is first taken literally.
        if found := [path for path in self.entries if path.startswith(f"{pattern}/")]:
            return found
        if is_glob(pattern):
            glob = _glob(pattern, anywhere=loosely or "/" not in pattern)
            return [path for path in self.entries if glob.fullmatch(path)]
        if not loosely:
            return []
        module = pattern.replace(".", "/").replace("::", "/")
        endings = (f"/{pattern}/", f"/{module}/", f"/{module}.")
        return [path for path in self.entries if any(end in f"/{path}/" for end in endings)]

    def hides(self, path: str) -> bool:
        """Whether the path leads through a link or into a submodule."""
        return path.startswith(self._links)

    @cached_property
    def _links(self) -> tuple[str, ...]:
        return tuple(f"{path}/" for path, entry in self.entries.items() if not entry.blob)

    @cached_property
    def names(self) -> set[str]:
        """Every folder's name and every file's, without its ending."""
        return {part.rsplit(".", 1)[0].lower() for path in self.entries for part in path.split("/")}


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?{")


def _glob(pattern: str, anywhere: bool) -> "re.Pattern[str]":
    def translate(found: re.Match[str]) -> str:
        if found[1]:
            return f"(?:{'|'.join(map(re2.escape, found[1].split(',')))})"
        wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
        return wildcards.get(found[0]) or str(re2.escape(found[0]))

    body = re.sub(r"\*\*/|\*\*|\{([^{}]+)\}|.", translate, pattern)
    # RE2 takes linear time, whatever the writer's pattern.
    compiled: re.Pattern[str] = re2.compile(f"{'(?:.*/)?' if anywhere else ''}{body}(?:/.*)?")
    return compiled
