"""Turns the paths that a person names into the files to read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from monitor.lib.errors import CognetiError

_NEVER_LOGS = (".git", ".venv", "node_modules")


class Source(NamedTuple):
    path: Path
    size: int
    is_named: bool  # A file that was merely found may well be something other than a log.


def sources(named: Iterable[Path], discovered: Iterable[Path] = ()) -> list[Source]:
    """Each file once. Discovered ones come newest first, to show recent work soonest."""
    found: dict[Path, Source] = {}

    def add(path: Path, *, is_named: bool) -> None:
        found.setdefault(path.resolve(), Source(path, path.stat().st_size, is_named))

    for path in named:
        if not path.exists():
            raise CognetiError(f"there is no file {path}")
        for file in _walk(path) if path.is_dir() else [path]:
            add(file, is_named=file == path)
    for path in sorted(discovered, key=lambda path: path.stat().st_mtime, reverse=True):
        add(path, is_named=False)
    return list(found.values())


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NEVER_LOGS)
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(files)))
