"""Events that could not be sent: one file per batch, in one folder per token, for all adapters."""

from __future__ import annotations

import os
import sys
import time

from monitor.hosts.runtime import disk, fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MAX_FILES = 2000
MAX_BYTES = 32 * 1024 * 1024
BATCH_EVENTS = 50
PAUSE_SECONDS = 10
# Redaction needs the installed packages, which a hook does not load.
REDACTOR = (sys.executable, "-I", "-m", "monitor.cleaning")
_REDACTOR_SECONDS = 5
_LOST = ".lost"


class Spool:
    def __init__(self, home: str, token: str) -> None:
        self.folder = f"{home}/spool/{disk.digest(token)}"
        self.lost = f"{self.folder}/lost"
        self._pause = f"{self.folder}/paused"

    def files(self) -> list[str]:
        """Oldest first."""
        return [f"{self.folder}/{name}" for name in disk.names(self.folder) if name[-5:] == ".json"]

    def prepare(self) -> None:
        """Once the disk is full, it is too late to make the folder in which losses are counted."""
        try:  # noqa: SIM105
            os.makedirs(self.folder, exist_ok=True)
        except OSError:
            pass

    def add(self, events: list[Any]) -> None:
        """A full spool gives up its oldest batches."""
        try:
            disk.write(f"{self.folder}/{time.time_ns()}-{os.getpid()}.json", _redacted(events))
        except OSError:
            self.lose(events)
        size = 0
        for count, path in enumerate(reversed(self.files())):
            size += _stat(path)[0]
            if count >= MAX_FILES or size > MAX_BYTES:
                self.lose(_events_in(path))
                disk.remove(path)

    def lose(self, events: list[Any]) -> None:
        for event in events:
            self.count_lost(event["session"], 1)

    def count_lost(self, session: str, count: int) -> None:
        """Counts them in all for `doctor`, and by session until Cogneti is told."""
        self.prepare()
        try:
            disk.tally(self.lost, count)
            disk.tally(self._losses_of(session), count)
        except (OSError, ValueError):
            pass

    def take_over(self, other: Spool) -> None:
        """Takes the events and the counts of a token that is no longer used."""
        self.prepare()
        for path in other.files():
            os.replace(path, f"{self.folder}/{os.path.basename(path)}")
        for counts in other.losses():
            for session, count in counts.items():
                self.count_lost(session, count)
        disk.remove(other.lost)

    def forget_losses(self, session: str) -> None:
        if os.path.exists(path := self._losses_of(session)):
            disk.remove(path)

    def _losses_of(self, session: str) -> str:
        return f"{self.folder}/{session.encode().hex()}{_LOST}"

    def losses(self) -> Iterator[dict[str, int]]:
        """The counts by session, once, if there are any. They go when the next is asked for."""
        names = [name for name in disk.names(self.folder) if name.endswith(_LOST)][:BATCH_EVENTS]
        paths = {bytes.fromhex(n[: -len(_LOST)]).decode(): f"{self.folder}/{n}" for n in names}
        if paths:
            yield {session: _stat(path)[0] for session, path in paths.items()}
        for path in paths.values():
            disk.remove(path)

    def batches(self) -> Iterator[list[Any]]:
        """A batch leaves the spool when the next is asked for."""
        waiting = self.files()
        while waiting:
            events: list[Any] = []
            taken = []
            while waiting and len(events) < BATCH_EVENTS:
                taken.append(waiting.pop(0))
                events += _events_in(taken[-1])
            yield events
            for path in taken:
                disk.remove(path)

    def pause(self) -> None:
        """Spares the next hooks the wait for a server that hangs."""
        disk.write(self._pause, b"")

    def resume(self) -> None:
        disk.remove(self._pause)

    @property
    def is_paused(self) -> bool:
        return abs(time.time() - _stat(self._pause)[1]) < PAUSE_SECONDS


def _redacted(events: list[Any]) -> bytes:
    """As JSON. Should redaction fail, the events are still worth more kept than lost."""
    import subprocess

    data = fastjson.dumps(events)
    try:
        return subprocess.check_output(REDACTOR, input=data, timeout=_REDACTOR_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return data


def _events_in(path: str) -> list[Any]:
    try:
        return list(fastjson.loads(disk.read(path)))
    except (ValueError, TypeError):
        return []


def _stat(path: str) -> tuple[int, float]:
    """A file's size and time of change."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return 0, 0
    return found.st_size, found.st_mtime
