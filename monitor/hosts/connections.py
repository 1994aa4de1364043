"""Which Cogneti each host reports to, place by place. Tokens live here, in no repository."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from filelock import FileLock

from monitor.hosts.runtime.places import places_of, remote_place, remotes_of
from monitor.lib.errors import CognetiError
from monitor.lib.files import write_atomically

DEADLINE_SECONDS = 2.0
Content = TypeVar("Content")


class Target(msgspec.Struct, frozen=True):
    url: str  # Empty for this machine's own Cogneti, whose port may change from start to start.
    token: str
    deadline: float = DEADLINE_SECONDS


class PrivateFile(Generic[Content]):
    """A JSON object in the data folder, which one command edits at a time."""

    def __init__(self, path: Path, shape: type[Content]) -> None:
        self.path = path
        self._shape = shape

    def read(self) -> Content:
        try:
            text = self.path.read_text("utf-8-sig") if self.path.exists() else "{}"
            return msgspec.json.decode(text, type=self._shape)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise CognetiError(f"{self.path} is damaged ({error}); mend or delete it") from error

    @contextmanager
    def editing(self) -> Iterator[Content]:
        with FileLock(self.path.with_suffix(".lock")):
            content = self.read()
            yield content
            write_atomically(self.path, msgspec.json.format(msgspec.json.encode(content).decode()))


class Connections(PrivateFile[dict[str, dict[str, Target]]]):
    """Targets by host, then by place."""

    def __init__(self, home: Path) -> None:
        super().__init__(home / "connections.json", dict[str, dict[str, Target]])

    def target_for(self, folder: Path) -> Target | None:
        """Where a folder reports to: by its path, its parents, its main worktree, its remote."""
        known = {place: each for places in self.read().values() for place, each in places.items()}
        return next((known[place] for place in places_of(str(folder)) if place in known), None)

    def targets(self) -> set[Target]:
        return {target for places in self.read().values() for target in places.values()}

    def add(self, host: str, targets: dict[str, Target]) -> None:
        with self.editing() as hosts:
            hosts.setdefault(host, {}).update(targets)

    def remove(self, host: str, places: Iterable[str]) -> None:
        with self.editing() as hosts:
            for place in places:
                hosts.get(host, {}).pop(place, None)


def repository_places(repo: str) -> list[str]:
    """What stands for a project's repository, given by path or address: itself and its origin."""
    if not repo:
        return []
    place = remote_place(repo)
    return [*remotes_of(place)[:1], place] if Path(place).is_absolute() else [place]
