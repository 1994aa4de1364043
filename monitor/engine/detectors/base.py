from collections.abc import Callable
from typing import NamedTuple

from monitor.engine.call import Call
from monitor.engine.profile import Profile
from monitor.engine.state import EngineState, Reply


class Finding(NamedTuple):
    evidence: str
    since: int


class Detector(NamedTuple):
    name: str
    title: str
    advice: str
    find: Callable[[EngineState, Call, Profile], Finding | None] | None = None
    # Looks at the reply that ends a turn, as `find` looks at a call.
    judge: Callable[[EngineState, Reply, Profile], Finding | None] | None = None
    lasting: bool = True  # A rut that the agent is in, as opposed to a single act.
