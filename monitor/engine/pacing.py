"""Decides when a pattern becomes a reflection, so that the agent is told but not nagged."""

from collections.abc import Iterator
from datetime import datetime

from monitor.engine.detectors import DETECTORS
from monitor.engine.profile import Profile
from monitor.engine.reading import Pattern, Reflection, State
from monitor.engine.state import EngineState

HOUR = 3600
# Stands in for the clock in logs that carry no times.
SECONDS_PER_STEP = 10
MAX_DOUBLINGS = 5


def propose(
    state: EngineState, patterns: tuple[Pattern, ...], time: datetime | None, profile: Profile
) -> Reflection | None:
    if not patterns:
        has_passed = state.episode and state.steps - state.trouble_step > profile.cooldown
        if has_passed and state.state not in (State.STUCK, State.DEGRADED):
            state.episode, state.episode_reflections, state.episode_detectors = 0, 0, ()
        return None

    state.episode = state.episode or state.steps
    # A reply belongs to the step before it, and a detector speaks once in a step.
    told = (state.reflection_detector,) if state.reflection_step == state.steps else ()
    pattern = next((p for p in _unmuted(patterns, profile) if p.detector not in told), None)
    if pattern is None:
        return None
    # A broken rule may not come up again, so the first one does not wait for the cooldown.
    urgent = not DETECTORS[pattern.detector].lasting
    news = pattern.detector not in state.episode_detectors
    if not (urgent and news) and _cooling_down(state, profile):
        return None

    now = time.timestamp() if time else float(state.steps * SECONDS_PER_STEP)
    this_hour = tuple(then for then in state.reflection_times if abs(now - then) < HOUR)
    if len(this_hour) >= profile.hourly_cap:
        return None

    reflection = Reflection(pattern, state.episode, state.episode_reflections)
    state.reflection_step, state.reflection_detector = state.steps, pattern.detector
    state.reflection_times = (*this_hour, now)
    state.episode_reflections += 1
    if news:
        state.episode_detectors += (pattern.detector,)
    return reflection


def _unmuted(patterns: tuple[Pattern, ...], profile: Profile) -> Iterator[Pattern]:
    """The ruts that follow a muted one are the same trouble in vaguer words."""
    rut_is_muted = False
    for pattern in patterns:
        is_rut = DETECTORS[pattern.detector].lasting
        if pattern.detector in profile.muted:
            rut_is_muted |= is_rut
        elif not (is_rut and rut_is_muted):
            yield pattern


def _cooling_down(state: EngineState, profile: Profile) -> bool:
    doublings = min(max(state.episode_reflections - 1, 0), MAX_DOUBLINGS)
    waited = state.steps - state.reflection_step
    return bool(state.reflection_step) and waited < profile.cooldown << doublings
