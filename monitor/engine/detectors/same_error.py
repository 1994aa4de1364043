"""Different arguments that keep running into one error."""

from monitor.engine.call import Call, Trace
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint, quote


class SameError(Detector):
    name = "same_error"
    title = "Same error"
    advice = (
        "Stop retrying. Check what the error depends on: a path, permission, service or version."
    )
    lasting = True

    noise: int = 0  # An error line that a run printed and yet passed, as a warning at start-up.

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        latest = call.trace
        if call.result.noise:
            self.noise = fingerprint(call.result.noise)
        if not latest.error or latest.progress or call.result.unfinished:
            return None
        if fingerprint(call.result.error) == self.noise:
            return None
        hits: list[Trace] = []
        in_a_row, unbroken = 0, True
        for trace in reversed(state.recent[-2 * profile.error_limit :]):
            if trace.error == latest.error:
                hits.append(trace)
                in_a_row += unbroken and trace.message == latest.message and trace.acts
                if trace.progress == 1:
                    break
            elif trace.edits:
                break  # Edit-and-run rounds have a detector of their own.
            elif trace.passed and trace.progress == 1:
                unbroken = False
        if all(trace.same_as(latest) for trace in hits):
            return None  # A plain repeat.
        # Looking for a few files that turn out not to exist is exploring.
        verbatim = sum(trace.message == latest.message and trace.acts for trace in hits)
        if latest.waits and len(hits) < profile.wait_limit:
            return None
        if verbatim < profile.retry_limit and len(hits) < profile.error_limit:
            return None
        # So is trying a cure between tries, or running a failing test in other ways.
        tried_cures = max(in_a_row, verbatim - 1) < profile.retry_limit
        probes = tried_cures or bool(call.result.failures)
        return Finding(
            f"{len(hits)} recent calls all failed with {quote(call.result.error)}; "
            f"the latest was {quote(latest.label)}.",
            hits[-1].step,
            weak=probes and len(hits) < profile.error_limit,
        )
