"""A dummy solution. Tests that it passes are rejected, as they would pass anything."""

from collections.abc import Iterator
from typing import Any

_MAX_CALLS = 100_000


class Decoy:
    """Whatever is done to it gives the decoy again, so only a real check can tell it apart."""

    def __init__(self, truth: bool) -> None:
        self._truth = truth
        self._calls = 0

    def __call__(self, /, *args: Any, **keywords: Any) -> "Decoy":
        self._calls += 1
        if self._calls > _MAX_CALLS:
            raise RuntimeError("The tests wait for an answer that a decoy never gives.")
        return self

    def __getattr__(self, name: str) -> "Decoy":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __bool__(self) -> bool:
        return self._truth

    def __len__(self) -> int:
        return 7919 * self._truth

    def __iter__(self) -> Iterator["Decoy"]:
        yield self


for _name in "add radd sub rsub mul rmul truediv neg abs round getitem enter".split():
    setattr(Decoy, f"__{_name}__", Decoy.__call__)
