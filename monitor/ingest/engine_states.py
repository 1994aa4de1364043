"""A session's stored engine state, which is only a cache of its events."""

import msgspec

from monitor.cleaning import parse_event
from monitor.engine import EngineState, Profile, step
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.models import Session


def state_load(session: Session) -> EngineState:
    if not session.event_count:
        return EngineState()
    return EngineState.load(bytes(session.engine_state)) or _rebuild(session)


def _rebuild(session: Session) -> EngineState:
    """Scores the stored events again. Their readings stay as they were."""
    state = EngineState()
    profile = msgspec.convert(session.profile, Profile) if session.profile else DEFAULT_PROFILE
    events = session.events.order_by("seq").values_list("data", "profile", "step")
    for data, new_profile, steps in events.iterator():
        if new_profile:
            profile = msgspec.convert(new_profile, Profile)
        # Retention may have removed earlier calls, which still count as steps.
        state.steps = steps - (data["type"] == "tool_call")
        state, _ = step(state, parse_event(data), profile)
    state.steps = session.steps
    return state
