"""Different arguments that keep running into one error."""

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import EngineState, Trace
from monitor.engine.text import fingerprint, quote


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    latest = call.trace
    if not latest.error or latest.progress or call.result.unfinished:
        return None
    if fingerprint(call.result.error) == state.noise:
        return None
    hits: list[Trace] = []
    for trace in reversed(state.recent[-2 * profile.error_limit :]):
        if trace.error == latest.error:
            hits.append(trace)
            if trace.progress == 1:
                break
        elif trace.edits:
            break  # Edit-and-run rounds have a detector of their own.
    if all(trace.same_as(latest) for trace in hits):
        return None  # A plain repeat.
    # Looking for a few files that turn out not to exist is exploring.
    verbatim = sum(trace.message == latest.message and trace.acts for trace in hits)
    if latest.waits and len(hits) < profile.wait_limit:
        return None
    if verbatim < profile.retry_limit and len(hits) < profile.error_limit:
        return None
    return Finding(
        f"{len(hits)} recent calls all failed with {quote(call.result.error)}; "
        f"the latest was {quote(latest.label)}.",
        hits[-1].step,
    )


DETECTOR = Detector(
    name="same_error",
    title="Same error",
    advice="Varying the arguments does not reach the cause. Read the error and check what it "
    "depends on (path, permission, service, version or syntax) before you try again.",
    find=find,
)
