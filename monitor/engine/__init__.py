"""Scores a session one event at a time: no Django, no clock, no I/O. See docs/engine.md."""

from monitor.engine.core import advance, step
from monitor.engine.profile import PROFILES, Profile
from monitor.engine.reading import Reading
from monitor.engine.snapshot import EngineState

__all__ = ["PROFILES", "EngineState", "Profile", "Reading", "advance", "step"]
