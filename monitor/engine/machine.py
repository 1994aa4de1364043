"""The five states. Leaving a bad state takes more than entering it, so none can flicker."""

from monitor.engine.profile import Profile
from monitor.engine.reading import State
from monitor.engine.state import SessionState

MARGIN = 10
STUCK_STEPS = 25
CALM_STEPS = 2
RECOVERY_STEPS = 3


def advance(state: SessionState, health: float, looping: bool, profile: Profile) -> None:
    following = _next(state, health, looping, profile)
    if following is not state.state:
        state.state, state.state_step = following, state.steps


def _next(state: SessionState, health: float, looping: bool, profile: Profile) -> State:
    current, age = state.state, state.steps - state.state_step
    low = health < profile.health_threshold
    if current in (State.STUCK, State.DEGRADED):
        calm = state.steps - state.trouble_step >= CALM_STEPS
        moved_on = state.progress_step > state.trouble_step
        if calm and moved_on and health >= profile.health_threshold + MARGIN:
            return State.RECOVERING
        return State.DEGRADED if low and age >= STUCK_STEPS else current
    if looping:
        return State.STUCK
    if low:
        return State.DEGRADED
    if current is State.FOCUSED:
        return State.DRIFTING if health < profile.drift_threshold else current
    settled = current is State.DRIFTING or age >= RECOVERY_STEPS
    if settled and health >= min(profile.drift_threshold + MARGIN, 95):
        return State.FOCUSED
    return State.DRIFTING if age >= STUCK_STEPS else current
