"""Loops that make no call: compactions, turns that feed themselves, and text that repeats."""

from datetime import datetime

from monitor.engine import volatile
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.events import Stop
from monitor.engine.profile import Profile
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint, quote
from monitor.lib.prose import without_code_blocks

COMPACTIONS = 3
# Between two compactions, this little work means that the first one freed no room.
_CALLS_FOR_HEADWAY = 3
SAME_TURNS, ANY_TURNS = 4, 15
_SCHEDULED_SECONDS = 120  # A turn that comes later than this was woken on purpose.
SAME_MESSAGES = 6
REPEATS, _REPEATED_LENGTH, _PROBE = 8, 240, 16


class Spinning(Detector):
    name = "spinning"
    title = "Loop without calls"
    advice = (
        "Take one concrete next step with a tool. If nothing is left to do, or something keeps you "
        "from it, tell the user so in one sentence."
    )
    lasting = True

    compactions: int = 0
    gains: int = 0  # Calls with full progress since the last compaction.
    turns: int = 0  # Since a call or a person's prompt.
    same_turns: int = 0
    prompt: int = 0
    stopped_at: datetime | None = None
    message: int = 0
    same_messages: int = 0
    may_repeat: bool = False

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> None:
        self.gains += call.trace.progress == 1
        self.turns = self.same_turns = self.same_messages = 0

    def on_prompt(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.same_messages = 0
        if request.by_person:
            self.compactions = self.turns = self.same_turns = 0
            self.may_repeat = request.asks_to_repeat
        prompt = fingerprint(volatile.mask(request.text))
        self.same_turns, self.prompt = self.same_turns if prompt == self.prompt else 0, prompt

    def on_compaction(self, state: SessionState, profile: Profile) -> Finding | None:
        self.compactions = self.compactions + 1 if self.gains < _CALLS_FOR_HEADWAY else 1
        self.gains = 0
        if self.compactions < COMPACTIONS:
            return None
        return Finding(
            f"Your context has been compacted {self.compactions} times with next to no work in "
            "between, so something that you keep loading fills it.",
            state.steps,
        )

    def on_stop(self, stop: Stop, state: SessionState, profile: Profile) -> Finding | None:
        earlier, self.stopped_at = self.stopped_at, stop.time
        was_woken = (
            earlier and stop.time and (stop.time - earlier).total_seconds() > _SCHEDULED_SECONDS
        )
        if was_woken or stop.pending or stop.error or state.told_to_wait:
            self.turns = self.same_turns = 0
        self.turns, self.same_turns = self.turns + 1, self.same_turns + 1
        if self.same_turns <= SAME_TURNS and self.turns <= ANY_TURNS:
            return None
        return Finding(
            f"You have ended {self.turns} turns in a row with no call and no word from a person. A "
            "hook or a schedule keeps starting the next.",
            state.steps,
        )

    def on_message(self, text: str, state: SessionState, profile: Profile) -> Finding | None:
        message = fingerprint(text)
        self.same_messages = self.same_messages + 1 if message == self.message else 1
        self.message = message
        repeated = text if self.same_messages >= SAME_MESSAGES else _repeated_text(text)
        if not repeated or self.may_repeat:
            return None
        return Finding(f"You wrote {quote(repeated, 60)} over and over.", state.steps)


def _repeated_text(text: str) -> str:
    """A piece of prose that stands many times in a row, somewhere in the text's second half."""
    for at in range(len(text) // 2, len(text) - _REPEATED_LENGTH // 2, _REPEATED_LENGTH // 2):
        period = text.find(text[at : at + _PROBE], at + 1, at + 2 * _REPEATED_LENGTH) - at
        if period > 0 and any(map(str.isalpha, piece := text[at : at + period])):
            run = piece * max(REPEATS, _REPEATED_LENGTH // period)
            if run in text and "|" not in piece and run in without_code_blocks(text):
                start = text.find(run)
                while start and text[start - 1] == text[start - 1 + period]:
                    start -= 1
                return text[start : start + period]
    return ""
