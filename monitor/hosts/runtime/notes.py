"""What one hook of a session leaves for the next."""

from __future__ import annotations

import fcntl
import os
import time

from monitor.hosts.runtime import disk, fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_SECONDS = 14 * 24 * 3600
MAX_REMEMBERED = 200


def folder_of(home: str, host: str) -> str:
    return f"{home}/hooks/{host}"


class Notes:
    """Entering it makes the session's other hooks wait."""

    def __init__(self, home: str, host: str, session: str) -> None:
        self._path = f"{folder_of(home, host)}/{disk.digest(session)}"
        self.place = ""
        self.folder = ""
        self.start: dict[str, str] = {}  # The latest `session_start`.
        self.checkout: list[str] = []  # The folder and git's HEAD at that time.
        self.moves = 0
        self.in_turn: bool | None = None  # None until a hook has shown either.
        self.offset: int | None = None  # How much of the transcript has been read.
        self.progress = ""  # A digest of the latest model reply.
        self.said = ""  # A digest of the turn's latest message.
        self.ahead = ""  # The same for a message that was sent before the transcript had it.
        self.compacted = False
        self.hooks: list[str] = []
        self.calls: list[str] = []
        self.open_calls: dict[str, Any] = {}  # What the transcript says of calls not yet sent.
        self.rollout: dict[str, Any] = {}  # What Codex has under way: see `codex_calls`.
        self.asked: dict[str, Any] = {}  # Approvals with no answer yet.
        self.tasks: dict[str, Any] = {}  # Calls that go on in the background.
        self.outputs: dict[str, Any] = {}  # The file that each of those writes to.
        self.refused_early = ""  # A call that a person refused before its request was heard.
        self.batch: str | None = None  # Empty between batches; None until the host has ended one.
        self.reply: list[str] = []  # The latest reply's id, and when it began.
        self.prompted = ""  # A digest of the latest prompt.
        self.scheduled: list[str] = []  # The same for those that the agent has scheduled.
        self.interrupted = False  # An interrupt was sent before the transcript had it.
        self.interrupt_read = False  # The other way round.
        self.is_named = False  # A person has given it its title.
        self.is_fork = False
        self.in_copy = False  # A fork's transcript has yet to show a reply of its own.
        self.told: list[int] = []
        self.ack: list[int] = []

    @property
    def kept_in(self) -> str:
        return os.path.dirname(self._path)

    @property
    def exist(self) -> bool:
        return os.path.exists(self._path)

    def forget_arguments(self) -> None:
        """Those of unfinished calls are not redacted, so they must not outlive the session."""
        self.open_calls, self.rollout, self.asked, self.tasks = {}, {}, {}, {}

    def __enter__(self) -> Notes:
        if not self.exist:
            _prepare(self.kept_in)
        self._file = os.open(self._path, os.O_RDWR | os.O_CREAT)
        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:  # noqa: SIM105
            vars(self).update(fastjson.loads(disk.read(self._path)))
        except ValueError:  # They are new, or their hook was killed as it wrote.
            pass
        return self

    def __exit__(self, *exception: object) -> None:
        kept = {name: _bounded(value) for name, value in vars(self).items() if name[0] != "_"}
        os.ftruncate(self._file, os.write(self._file, fastjson.dumps(kept)))
        os.close(self._file)


def _bounded(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(list(value.items())[-MAX_REMEMBERED:])
    return value[-MAX_REMEMBERED:] if isinstance(value, list) else value


def _prepare(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    for entry in os.scandir(folder):
        if time.time() - entry.stat().st_mtime > KEPT_SECONDS:
            disk.remove(entry.path)
