"""Scores large batches one at a time: RE2 releases the GIL at each match, so threads thrash."""

from collections.abc import Iterator, Sized
from contextlib import contextmanager
from threading import Lock

_SMALLEST_BATCH = 20
_PATIENCE_SECONDS = 1
_turn = Lock()


@contextmanager
def in_turn(events: Sized) -> Iterator[None]:
    """One batch computes while the others use the database. A hook's few events never wait."""
    # With a timeout, since whoever has the turn may be waiting for a row that this thread holds.
    has_turn = len(events) >= _SMALLEST_BATCH and _turn.acquire(timeout=_PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _turn.release()
