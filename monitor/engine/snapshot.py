"""The engine's whole state for one session, and the form in which it is stored."""

import re
from functools import cache
from typing import Any, Self, cast

import msgspec
from msgspec.structs import replace

from monitor.engine.detectors import DETECTORS
from monitor.engine.detectors.base import Detector
from monitor.engine.pacing import Pacing
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint


def _fresh_detectors() -> tuple[Detector, ...]:
    return tuple(detector() for detector in DETECTORS.values())


class EngineState(SessionState):
    pacing: Pacing = msgspec.field(default_factory=Pacing)
    detectors: tuple[Detector, ...] = msgspec.field(default_factory=_fresh_detectors)

    def copy(self) -> Self:
        return replace(
            self,
            workspace=replace(self.workspace),
            proof=replace(self.proof),
            pacing=replace(self.pacing),
            detectors=tuple(map(replace, self.detectors)),
        )

    def dump(self) -> bytes:
        tag, _ = _format(*DETECTORS.values())
        return tag + msgspec.msgpack.encode((replace(self, detectors=()), self.detectors))

    @classmethod
    def load(cls, data: bytes) -> "EngineState | None":
        """None if it was stored when a field or a detector was different."""
        tag, decoder = _format(*DETECTORS.values())
        if not data.startswith(tag):
            return None
        state, detectors = decoder.decode(data[len(tag) :])
        return replace(cast(EngineState, state), detectors=detectors)


@cache
def _format(*detectors: type[Detector]) -> tuple[bytes, msgspec.msgpack.Decoder[Any]]:
    """A tag that changes with the name or type of any field, and the decoder for those types."""
    shape = tuple[EngineState, tuple[*detectors]]  # type: ignore[valid-type]
    # A function is described with its address, which differs from process to process.
    tag = fingerprint(re.sub(r" at 0x\w+", "", repr(msgspec.inspect.type_info(shape))))
    return tag.to_bytes(4), msgspec.msgpack.Decoder(shape)
