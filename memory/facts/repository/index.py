"""Outlines of blobs, kept on disk and in memory, so that a file is parsed once per change."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec

from memory.facts.checking.deadline import Deadline
from memory.facts.checking.git import Git
from memory.facts.checking.snapshot import Entry, Snapshot
from memory.facts.code.formats import format_of
from memory.facts.code.outline import VERSION, Outline
from memory.facts.code.reading import MAX_READ_BYTES, outline_of
from monitor.lib.files import write_atomically

KEPT_SNAPSHOTS = 12
KEPT_DAYS = 30
# Parsing cannot be interrupted, so it starts only if it would end in time at this low rate.
_BYTES_PER_SECOND = 200_000
_BATCH_FILES = 64

_snapshots: dict[tuple[Git, str], Snapshot] = {}
_outlines: WeakValueDictionary[str, Outline] = WeakValueDictionary()


@dataclass(frozen=True)
class Index:
    git: Git
    folder: Path

    def snapshot(self, commit: str, deadline: Deadline) -> Snapshot:
        key = (self.git, commit)
        found = _snapshots.pop(key, None)
        _snapshots[key] = found = found or Snapshot(
            commit, self.git.tree(commit, deadline), self._load
        )
        for oldest in list(_snapshots)[:-KEPT_SNAPSHOTS]:
            _snapshots.pop(oldest, None)
        return found

    def _load(self, entries: dict[str, Entry], deadline: Deadline) -> Iterator[tuple[str, Outline]]:
        fresh = []
        for path, entry in entries.items():
            deadline.left()
            if not entry.blob or entry.size > MAX_READ_BYTES:
                yield path, Outline(readable=False)
            elif outline := self._stored(_key(path, entry)):
                yield path, outline
            else:
                fresh.append(path)
        for start in range(0, len(fresh), _BATCH_FILES):
            batch = {path: entries[path] for path in fresh[start : start + _BATCH_FILES]}
            deadline.left(needed=min(entry.size for entry in batch.values()) / _BYTES_PER_SECOND)
            contents = self.git.blobs((entry.blob for entry in batch.values()), deadline)
            for path, entry in batch.items():
                deadline.left(needed=entry.size / _BYTES_PER_SECOND)
                outline = outline_of(contents.get(entry.blob), format_of(path))
                if entry.blob in contents:
                    self._store(_key(path, entry), outline)
                yield path, outline

    def _stored(self, key: str) -> Outline | None:
        if outline := _outlines.get(key):
            return outline
        try:
            outline = msgspec.json.decode((self.folder / key).read_bytes(), type=Outline)
        except (OSError, msgspec.DecodeError):
            return None
        return _outlines.setdefault(key, outline)

    def _store(self, key: str, outline: Outline) -> None:
        _outlines[key] = outline
        with suppress(OSError):  # A full disk costs only time.
            write_atomically(self.folder / key, msgspec.json.encode(outline).decode())


def outlines_prune(folder: Path) -> None:
    """Deletes old outlines. That is safe, as one that is needed again is parsed again."""
    for path in folder.glob("*/*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                path.unlink()


def _key(path: str, entry: Entry) -> str:
    return f"{entry.blob[:2]}/{entry.blob[2:]}.{format_of(path)}.{VERSION}"
