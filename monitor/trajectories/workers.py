"""Imports many files on all the cores, with the result of importing them one after another.

A worker reads a file, says what is in it, and stores it once it is told where. The command holds a
file back while an earlier one that shares a session or a model's reply is still being stored.
"""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from multiprocessing import Pipe, Process, parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple

import django
from django.db import connection

from monitor.cleaning import CleanEvent
from monitor.engine.events import Event, Usage
from monitor.lib.errors import CognetiError
from monitor.trajectories.files import Reporter, read_events
from monitor.trajectories.parallel import process_count, worker_begin
from monitor.trajectories.sources import Source

if TYPE_CHECKING:  # On macOS, a worker imports this module before Django is set up.
    from monitor.models import Project
    from monitor.trajectories.importing import Totals

_MOST_EVENTS = 20_000  # A longer file is streamed by the command itself.
_WORKERS_A_CORE = 2  # Each also waits for its turn, and for Postgres.


class Contents(NamedTuple):
    openings: list[Event]  # The first of each session.
    claims: set[str]
    problems: list[str]


class Worker:
    def __init__(self, paths: list[Path]) -> None:
        self.pipe, theirs = Pipe()
        self.process = Process(target=_work, args=(paths, theirs), daemon=True)
        self.process.start()
        theirs.close()
        self.claims: set[str] | None = None  # Of the file that it is storing.

    def receive(self) -> Any:
        try:
            answer = self.pipe.recv()
        except (EOFError, ConnectionError) as error:
            raise CognetiError("a worker was killed; import again to go on") from error
        if isinstance(answer, Exception):
            raise answer
        return answer


class Importer:
    def __init__(self, workers: list[Worker], totals: "Totals") -> None:
        self._workers, self._totals, self._files = workers, totals, 0

    def take_next(self, sort: "Callable[[Event], Project | None]") -> Contents | None:
        """Has the next file stored. None if the caller is to do that, after `wait`."""
        if not self._workers:
            return None
        worker = self._workers[self._files % len(self._workers)]
        self._files += 1
        self._finish(worker)
        contents: Contents | None = worker.receive()
        if contents:
            for other in self._workers:
                if other.claims and not other.claims.isdisjoint(contents.claims):
                    self._finish(other)
            worker.pipe.send({each.session: sort(each) for each in contents.openings})
            worker.claims = contents.claims
        return contents

    def wait(self) -> None:
        for worker in self._workers:
            self._finish(worker)

    def _finish(self, worker: Worker) -> None:
        if worker.claims is not None:
            worker.claims = None
            for project, added in worker.receive().items():
                self._totals[project].add(added)


@contextmanager
def importer(sources: Sequence[Source], totals: "Totals") -> Iterator[Importer]:
    count = min(len(sources), _WORKERS_A_CORE * process_count(sources))
    if count:
        connection.close()  # A forked worker must share no connection.
        connection.close_pool()  # type: ignore[attr-defined]
        import_module("genai_prices.data")  # Once, and not in each.
        gc.freeze()
    workers = [Worker([each.path for each in sources[at::count]]) for at in range(count)]
    try:
        yield (running := Importer(workers, totals))
        running.wait()
    finally:
        for worker in workers:
            worker.process.kill()  # What it had not committed is rolled back.
            worker.process.join()


def _work(paths: list[Path], pipe: Connection) -> None:
    worker_begin()
    Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    from monitor.trajectories.importing import sorted_import

    for path in paths:
        try:
            events, contents = _read(path)
            pipe.send(contents)
            if contents:
                projects = pipe.recv()
                pipe.send(sorted_import(events, lambda event, to=projects: to[event.session]))  # type: ignore[misc]
        except Exception as error:
            pipe.send(error)
            return


def _read(path: Path) -> tuple[list[CleanEvent], Contents | None]:
    """The command reads a pipe, which can be read only once, and a file that fails."""
    problems: list[str] = []
    try:
        unread = read_events(path, Reporter(problems.append)) if path.is_file() else ()
        events = list(islice(unread, _MOST_EVENTS))
    except CognetiError:
        events = []
    if not 0 < len(events) < _MOST_EVENTS:
        return [], None
    openings: dict[str, Event] = {}
    claims: set[str] = set()
    for event in (each.event for each in events):
        openings.setdefault(event.session, event)
        if isinstance(event, Usage) and event.reply_key:
            claims.add(event.reply_key)
    return events, Contents([*openings.values()], claims | openings.keys(), problems)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
