"""An edit that is undone and then made again."""

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.edits import Edit
from monitor.engine.profile import Profile
from monitor.engine.state import SessionState
from monitor.engine.text import quote

SWINGS = 4
# Taking a fix out and putting it back, to see how the tests do without it, is good practice.
TRIED_SWINGS = 6


class EditFlip(Detector):
    name = "edit_flip"
    title = "Edit undone and redone"
    advice = (
        "Neither version solves the problem. List what each one breaks, then look for a "
        "third change that meets both needs, possibly in another file."
    )
    lasting = True

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        for edit in call.trace.edits:
            steps = _swings(state, edit)
            if len(steps) >= SWINGS:
                return Finding(
                    f"You have switched {quote(edit.path)} back and forth between the same two "
                    f"versions in {len(steps)} edits.",
                    steps[0],
                    weak=len(steps) < TRIED_SWINGS and _ran_since(state, steps[0]),
                )
        return None


def _swings(state: SessionState, latest: Edit) -> list[int]:
    """The steps of the unbroken run of edits to this file that each reverse the one before."""
    history = [
        (trace.step, edit)
        for trace in state.recent
        for edit in trace.edits
        if edit.path == latest.path and trace.step > state.prompt_step
    ]
    run = history[-1:]
    for step, edit in reversed(history[:-1]):
        following = run[0][1]
        if edit.after == following.after:
            break
        if edit.before:
            reverses = (edit.before, edit.after) == (following.after, following.before)
        else:
            reverses = not following.before and (len(run) < 2 or edit == run[1][1])
        if not reverses:
            break
        run.insert(0, (step, edit))
    return [step for step, _ in run]


def _ran_since(state: SessionState, step: int) -> bool:
    return any(trace.step > step and trace.acts and not trace.edits for trace in state.recent)
