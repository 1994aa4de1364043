"""A trial's folder, with a file for each run, from which it can be resumed."""

from hashlib import blake2b
from itertools import count
from pathlib import Path
from uuid import uuid4

import msgspec

from monitor.evidence.trials import Fork, Turn
from monitor.lib.errors import CognetiError
from monitor.lib.files import write_atomically

_FINISHED = "finished"


class Run(msgspec.Struct):
    number: int
    task: str
    solved: bool  # With no firing.
    turns: list[Turn]  # Up to the firing.
    fork: Fork | None


class Journal:
    """`plan` is all that must stay the same for runs to be counted together."""

    def __init__(self, folder: Path, plan: object) -> None:
        self.folder, header = folder, folder / "trial"
        if not header.exists():
            write_atomically(header, f"{_digest(plan)} {uuid4().hex}")
        planned, _, self.key = header.read_text().partition(" ")
        if planned != _digest(plan):
            raise CognetiError(f"{folder} holds a trial of another model, wording or set of tasks")
        self.runs = [_read(each) for each in sorted(folder.glob("run-*.json"))]

    @property
    def forks(self) -> list[Fork]:
        return [run.fork for run in self.runs if run.fork]

    def add(self, run: Run) -> None:
        text = msgspec.json.format(msgspec.json.encode(run)).decode()
        write_atomically(self.folder / f"run-{run.number:05}.json", text)
        self.runs.append(run)

    def finish(self) -> None:
        (self.folder / _FINISHED).touch()


def unfinished_folder(parent: Path, *plan: object) -> Path:
    """So the same command resumes a trial that was cut short, and repeats one that was not."""
    folders = (parent / f"{_digest(plan)}-{number}" for number in count(1))
    return next(each for each in folders if not (each / _FINISHED).exists())


def _read(path: Path) -> Run:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Run)
    except (msgspec.DecodeError, ValueError) as error:
        raise CognetiError(f"{path} is damaged ({error}); delete it to repeat that run") from error


def _digest(plan: object) -> str:
    return blake2b(ascii(plan).encode(), digest_size=4).hexdigest()
