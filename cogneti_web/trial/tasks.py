"""A task is a folder with `task.md` and `check.sh`, and `files/` or `setup.sh` to start from."""

import io
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memory.skills.sandbox.shell import FOLDER_BYTES, Shell
from monitor.engine.text import quote
from monitor.lib.errors import CognetiError
from monitor.lib.files import read_bounded

BUILT_IN = Path(__file__).with_name("library")
_TEXT_BYTES = 100_000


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
        if not (prompts := sorted(place.rglob("[Tt][Aa][Ss][Kk].[Mm][Dd]"))):
            raise CognetiError(f"{place} holds no task: a folder with task.md and check.sh")
        tasks += [_load(prompt, shell) for prompt in prompts]
    return tasks


def _load(prompt: Path, shell: Shell) -> Task:
    place = prompt.parent
    folder = _packed(place / "files") if (place / "files").is_dir() else b""
    if (place / "setup.sh").exists():
        status, output, folder = shell.run(folder, _text(place / "setup.sh"))
        if status:
            raise CognetiError(f"{place / 'setup.sh'} failed: {quote(output[-300:], 300)}")
    task = Task(place.resolve().name, _text(prompt), _text(place / "check.sh"), folder)
    if task.is_solved(shell, folder):
        raise CognetiError(f"{place / 'check.sh'} passes before any work is done")
    return task


def _text(path: Path) -> str:
    try:
        text = read_bounded(path, _TEXT_BYTES).decode("utf-8-sig").replace("\r\n", "\n").strip()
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
