"""Replays many files on all the cores, with the result of reading them one after another."""

import gc
import os
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from monitor.cleaning import CleanEvent
from monitor.engine import Profile
from monitor.lib.errors import CognetiError
from monitor.trajectories.files import Reporter, read_events
from monitor.trajectories.replay import Replay, replay
from monitor.trajectories.sources import Source

_WORTH_PROCESSES_FROM_BYTES = 1 << 20
_MOST_PROCESSES = 8


def replay_files(
    sources: Sequence[Source], files: Iterable[Iterable[CleanEvent]], profile: Profile | None
) -> list[Replay]:
    """`files` has the events of each source. They are read only where a file cannot stand alone."""
    sessions: dict[str, Replay] = {}
    with _replayed_apart(sources, profile) as results:
        for events, apart in zip(files, results, strict=True):
            if not apart or any(each.session in sessions for each in apart):
                apart = replay(events, profile, earlier=sessions)
            sessions |= {each.session: each for each in apart}
    return list(sessions.values())


def process_count(sources: Sequence[Source]) -> int:
    """0 where one process is as quick."""
    count = min(os.cpu_count() or 1, len(sources), _MOST_PROCESSES)
    is_large = sum(source.size for source in sources) >= _WORTH_PROCESSES_FROM_BYTES
    return count if count > 1 and is_large else 0


def worker_begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # Parsed logs are many objects, and hold no cycles.


@contextmanager
def _replayed_apart(
    sources: Sequence[Source], profile: Profile | None
) -> Iterator[Iterable[list[Replay] | None]]:
    if not (processes := process_count(sources)):
        yield [None] * len(sources)
        return
    with Pool(processes, worker_begin) as pool:
        yield pool.imap(partial(_replay_file, profile), [source.path for source in sources])


def _replay_file(profile: Profile | None, path: Path) -> list[Replay] | None:
    """None for a pipe, which can be read only once, and for a file with a fault to report."""
    try:
        return replay(read_events(path, Reporter(_refuse)), profile) if path.is_file() else None
    except CognetiError:
        return None


def _refuse(problem: str) -> None:
    raise CognetiError(problem)
