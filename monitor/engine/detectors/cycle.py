"""A few calls, made in the same order with the same results, round and round."""

from monitor.engine.call import Call, Trace
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import SessionState
from monitor.engine.text import quote

LENGTHS = range(2, 7)
# Three laps are certain. A longer cycle is called at its eighth call, or its second lap.
LAPS = 3
ENOUGH_CALLS = 8


class Cycle(Detector):
    name = "cycle"
    title = "Cycle of calls"
    advice = "Stop, and take a step that is not in this cycle."
    lasting = True

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if not call.trace.repeated:
            return None
        recent = [trace for trace in state.recent if trace.step > state.prompt_step]
        for length in LENGTHS:
            if (calls := _periodic_calls(recent, length)) < 2 * length:
                continue
            lap = recent[-length:]
            needed = min(LAPS * length, ENOUGH_CALLS)
            if any(trace.waits for trace in lap) and not any(trace.edits for trace in lap):
                needed = max(needed, profile.wait_limit)
            if calls < needed or _is_one_call(lap):
                continue
            order = ", then ".join(quote(trace.label, 60) for trace in lap)
            return Finding(
                f"You have gone {calls // length} times round the same {length} calls, "
                f"with the same results: {order}.",
                state.steps - calls + 1,
            )
        return None


def _periodic_calls(recent: list[Trace], length: int) -> int:
    """How many of the latest calls fit a cycle of this length."""
    at = len(recent) - 1
    while at >= length and recent[at].same_as(recent[at - length]):
        at -= 1
    return len(recent) - 1 - at + length


def _is_one_call(lap: list[Trace]) -> bool:
    return all(trace.same_as(lap[0]) for trace in lap)
