import time


class OutOfTimeError(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()

    def left(self, needed: float = 0) -> float:
        """The seconds that remain, which must be more than `needed`."""
        if (remaining := self.remaining) <= needed:
            raise OutOfTimeError
        return remaining
