"""One call, made again and again with the same result and nothing changed in between."""

from monitor.engine.actions import ActionKind
from monitor.engine.call import Call, Trace
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import quote

_PATIENCE = 3


class Repeat(Detector):
    name = "repeat"
    title = "Repeated call"
    advice = "Stop repeating it, and try another way."
    lasting = True

    may_repeat: bool = False  # As when a person asks how flaky a test is.

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.may_repeat = request.asks_to_repeat

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        latest = call.trace
        if not latest.repeated:
            return None
        count, since = 0, latest.step
        for trace in reversed(state.recent):
            if trace.step <= state.prompt_step and not latest.failed:
                break
            if trace.same_as(latest):
                count, since = count + 1, trace.step
            elif _changes_things(trace, latest):
                break
        if state.identical_run > count:  # The loop is older than the window.
            count, since = state.identical_run, latest.step - state.identical_run + 1
        if count < _limit(latest, profile):
            return None
        error = call.result.error
        result = f"and got {quote(error)} each time" if error else "with the same result each time"
        evidence = f"You have called {quote(latest.label)} {count} times {result}."
        is_patient = call.action.kind is ActionKind.WAIT and call.result.unfinished
        weak = (self.may_repeat or is_patient) and count < _PATIENCE * _limit(latest, profile)
        return Finding(evidence, since, weak)


def _limit(call: Trace, profile: Profile) -> int:
    if call.waits:
        return profile.wait_limit
    return profile.retry_limit if call.failed else profile.repeat_limit


def _changes_things(between: Trace, repeated: Trace) -> bool:
    if between.repeated:
        return False
    # Reading about a failure does not cure it, but new reading between routine calls is work.
    return between.acts or not repeated.failed
