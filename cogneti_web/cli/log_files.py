"""Reads many log files for a command, telling the terminal of progress and of what was skipped."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from monitor.cleaning import CleanEvent
from monitor.engine.text import one_line
from monitor.hosts.logs import discovery
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted
from monitor.trajectories.files import NotALogError, Reporter, read_events
from monitor.trajectories.sources import Source, sources

MAX_WARNINGS = 20
_SLOW_FROM_BYTES = 1 << 20


class LogFiles:
    """A file that cannot be read stops none of the others: `conclude` raises its error."""

    def __init__(self, paths: list[Path], *, discover: bool) -> None:
        if not (paths or discover):
            raise CognetiError("name a file or folder, or use --discover")
        self.has_events = False
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._skipped = 0
        self._not_logs: list[Path] = []
        self._failures: list[CognetiError] = []
        discovered = discovery.discover() if discover else {}
        for host, files in discovered.items():
            self._say(f"Found {counted(len(files), 'file')} of {host}.")
        if not (paths or discovered):
            raise CognetiError(f"found no logs of any agent host under {Path.home()}")
        self.sources = sources(paths, chain(*discovered.values()))

    def read(self, verb: str) -> Iterator[Iterator[CleanEvent]]:
        """The events of each file."""
        is_terminal = self._console.is_terminal
        with Progress(console=self._console, transient=True, disable=not is_terminal) as progress:
            task = progress.add_task(verb, total=sum(source.size for source in self.sources))
            reporter = Reporter(self._warn, lambda count: progress.advance(task, count))
            done = 0
            for number, source in enumerate(self.sources, 1):
                if not is_terminal and source.size > _SLOW_FROM_BYTES:
                    self._say(f"{verb} {source.path} ({number} of {len(self.sources)})")
                yield self._events(source, reporter)
                progress.update(task, completed=(done := done + source.size))

    def note_read_elsewhere(self, problems: list[str]) -> None:
        self.has_events = True
        for problem in problems:
            self._warn(problem)

    def conclude(self) -> None:
        if self._skipped > MAX_WARNINGS:
            self._say(f"skipped {self._skipped:,} records in all")
        if self._not_logs:
            count, example = counted(len(self._not_logs), "file"), self._not_logs[0]
            self._say(f"passed over {count} in no known format, such as {example}")
        for failure in self._failures[:-1]:
            self._say(str(failure))
        if self._failures:
            raise self._failures[-1]
        if not self.has_events:
            raise CognetiError("found no events to read")

    def _events(self, source: Source, reporter: Reporter) -> Iterator[CleanEvent]:
        try:
            for clean in read_events(source.path, reporter):
                self.has_events = True
                yield clean
        except CognetiError as error:
            if isinstance(error, NotALogError) and not source.is_named:
                self._not_logs.append(source.path)
            else:
                self._failures.append(error)

    def _warn(self, problem: str) -> None:
        self._skipped += 1
        if self._skipped <= MAX_WARNINGS:
            self._say(f"skipped {problem}")

    def _say(self, text: str) -> None:
        self._console.print(one_line(text, 500), emoji=False)
