"""One place in a file, rewritten again and again with nothing to show for it."""

from msgspec import Struct

from monitor.engine import testing
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.edits import Change
from monitor.engine.profile import Profile
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint, quote

MAX_PLACES = 4
MAX_LINES = 12
_PROSE = (".md", ".rst", ".txt")
_TELLING_LENGTH = 3  # A shorter line, such as `}`, is found all over a file.


class Place(Struct, frozen=True, array_like=True):
    """The lines that the latest edit to a file put in, and how many edits in a row went there."""

    file: int
    since: int
    rewrites: int
    lines: tuple[int, ...]


class Rewriting(Detector):
    name = "rewriting"
    title = "One place rewritten"
    advice = (
        "Another variant is a guess. Say what this code must do and why the last version did "
        "not, and check whether the cause lies elsewhere, before you edit it again."
    )
    lasting = True

    places: tuple[Place, ...] = ()

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        self._follow_edits(state, call)
        if not (call.trace.edits and self.places):
            return None
        place, path = self.places[-1], call.trace.edits[-1].path
        if place.rewrites < profile.rewrite_limit or place.file != fingerprint(path):
            return None
        if any(check.rounds > 1 for check in state.checks):
            return None  # Edit-and-run rounds have a detector of their own.
        failing = any(trace.failed and trace.step > place.since for trace in state.recent)
        return Finding(
            f"You have rewritten the same part of {quote(path)} {place.rewrites} times since step "
            f"{place.since}, and no run has passed or improved in between.",
            place.since,
            # With nothing failing, rewrites among other work are a draft taking shape.
            weak=not failing and state.steps - place.since >= 2 * place.rewrites,
        )

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.places = ()

    def _follow_edits(self, state: SessionState, call: Call) -> None:
        """A run that passes, or fails less, shows that the rewrites so far were steps forward."""
        if self.places and (call.improved or _passes(call)):
            self.places = ()
            return
        for change in call.action.edits if call.trace.edits else ():
            if change.before == change.after or change.path.endswith(_PROSE):
                continue
            if state.workspace.is_scratch(change.path):
                continue
            file = fingerprint(change.path)
            removed, added = _lines(change)
            last = next((place for place in self.places if place.file == file), None)
            if last and _is_same_place(state, change, last, removed):
                place = Place(file, last.since, last.rewrites + 1, added)
            else:
                place = Place(file, state.steps, 1, added)
            others = (each for each in self.places if each is not last)
            self.places = (*others, place)[-MAX_PLACES:]


def _passes(call: Call) -> bool:
    return call.trace.passed and bool(not call.action.commands or testing.trials(call.action))


def _is_same_place(state: SessionState, change: Change, last: Place, removed: set[int]) -> bool:
    if change.before is not None:
        return not removed.isdisjoint(last.lines)
    # A script that is run after each rewrite is how agents try things out.
    return state.proof.failed_tests is not None or state.proof.untested == change.path


def _lines(change: Change) -> tuple[set[int], tuple[int, ...]]:
    """The lines that really go and come, without those that only show where."""
    if change.before is None:
        return set(), ()
    before, after = (
        dict.fromkeys(map(str.strip, text.splitlines())) for text in (change.before, change.after)
    )
    removed = {fingerprint(line) for line in before if line not in after}
    added = [line for line in after if line not in before and len(line) >= _TELLING_LENGTH]
    return removed, tuple(map(fingerprint, added[:MAX_LINES]))
