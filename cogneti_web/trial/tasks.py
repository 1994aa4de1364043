"""A task is a folder with `task.md` and `check.sh`, and `files/` or `setup.sh` to start from."""

import io
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from memory.skills.sandbox.shell import FOLDER_BYTES, Shell
from monitor.engine.text import quote
from monitor.lib.errors import CognetiError
from monitor.lib.files import read_bounded

BUILT_IN = Path(__file__).with_name("library")
_TEXT_BYTES = 1 << 20


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    check: str  # A script that the agent never sees. It runs on a copy of the folder.
    folder: bytes

    def is_solved(self, shell: Shell, folder: bytes) -> bool:
        return shell.run(folder, self.check).status == 0


def tasks_load(places: Iterable[Path], shell: Shell) -> list[Task]:
    """Each place is a task, or holds some at any depth."""
    tasks = []
    for place in places:
        if not (folders := [*_task_folders(place)]):
            raise CognetiError(f"{place} holds no task: a folder with task.md and check.sh")
        tasks += [_load(folder, shell) for folder in folders]
    return tasks


def _task_folders(place: Path) -> Iterator[Path]:
    """A `task.md` among a task's own files is not another task."""
    if _part(place, "task.md").is_file():
        yield place
        return
    for inner in sorted(place.iterdir()):
        if inner.is_dir() and not inner.is_symlink():
            yield from _task_folders(inner)


def _part(place: Path, name: str) -> Path:
    """In any letter case."""
    found = sorted(each for each in place.iterdir() if each.name.lower() == name)
    if len(found) > 1:
        raise CognetiError(f"{place} holds both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else place / name


def _load(place: Path, shell: Shell) -> Task:
    prompt, check = _part(place, "task.md"), _part(place, "check.sh")
    files, setup = _part(place, "files"), _part(place, "setup.sh")
    if not check.is_file():
        raise CognetiError(f"{place} has no check.sh, a script that passes once the task is solved")
    folder = _packed(files) if files.is_dir() else b""
    if setup.exists():
        status, output, folder = shell.run(folder, _text(setup))
        if status:
            raise CognetiError(f"{setup} failed: {quote(output[-300:], 300)}")
    task = Task(place.resolve().name, _text(prompt), _text(check), folder)
    if task.is_solved(shell, folder):
        raise CognetiError(f"{check} passes before any work is done")
    return task


def _text(path: Path) -> str:
    try:
        with io.TextIOWrapper(io.BytesIO(read_bounded(path, _TEXT_BYTES)), "utf-8-sig") as file:
            text = file.read().strip()
    except UnicodeDecodeError as error:
        raise CognetiError(f"{path} is not UTF-8 text") from error
    if not text:
        raise CognetiError(f"{path} is empty")
    return text


def _packed(folder: Path) -> bytes:
    archive = io.BytesIO()

    def bounded(member: tarfile.TarInfo) -> tarfile.TarInfo:
        if archive.tell() + member.size > FOLDER_BYTES:
            raise CognetiError(f"{folder} is larger than the limit of {FOLDER_BYTES >> 20} MiB")
        return member

    with tarfile.open(fileobj=archive, mode="w") as packing:
        packing.add(folder, ".", filter=bounded)
    return archive.getvalue()
