"""One call, as the detectors see it."""

from msgspec import Struct

from monitor.engine.actions import Action
from monitor.engine.results import Result
from monitor.engine.state import Check, Trace


class Call(Struct, frozen=True):
    action: Action
    result: Result
    trace: Trace
    check: Check | None  # The failing command that this call ran again or for the first time.
    improved: bool  # A failing command did better than last time.
