"""Round after round of editing and running, while the failures do not fall."""

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import SessionState
from monitor.engine.text import quote


class NoImprovement(Detector):
    name = "no_improvement"
    title = "Failures not falling"
    advice = (
        "Stop editing for now. Run one failing case alone, print the values that it depends "
        "on, and confirm the cause before you change more code."
    )
    lasting = True

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        check = call.check
        if check is None or check.rounds < profile.round_limit:
            return None
        result = f"has {check.failures} failing" if check.failures else "fails"
        error = f", with {quote(call.result.error)}" if call.result.error else ""
        return Finding(
            f"After {check.rounds} rounds of edits, {quote(call.trace.label)} "
            f"still {result}{error}.",
            check.since,
        )
