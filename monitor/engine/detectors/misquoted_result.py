"""An answer that is not the number which the agent's own last calculation gave."""

import re

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.replies.closing import Reply
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import quote

_RESULT = re.compile(r"-?\d{3,15}(?:\.\d{1,20})?")
_ARITHMETIC = re.compile(r'\{"\w+":"[\d.() ]+[-+*/][-+*/\d.() ]+"\}')
_FIGURE = re.compile(r"(?<![\w.])\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,20})?")
_ANSWER = re.compile(r"\b(?:total|answer|result)\b", re.I)
# With these, one amount can be written as two numbers.
_RESCALED = re.compile(
    r"%|\b(?:cents?|percent|thousand|[mb]illion|about|approx\w*|roughly|around)\b",
    re.IGNORECASE,
)
_ROUNDING = 0.01


class MisquotedResult(Detector):
    name = "misquoted_result"
    title = "Answer not calculated"
    advice = "If the calculation was wrong, correct it and run it again. Answer with its result."

    calculated: str = ""  # The result of the last call, if that was arithmetic.
    misquoted: str = ""

    def on_reply(self, reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
        if not (self.calculated and self.misquoted):
            return None
        return Finding(
            f"Your last calculation gave {quote(self.calculated)}, but you answered "
            f"{quote(self.misquoted)}.",
            state.steps,
        )

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> None:
        output = call.event.output
        is_sum = _RESULT.fullmatch(output) and _ARITHMETIC.fullmatch(call.action.text)
        self.calculated, self.misquoted = output if is_sum else "", ""

    def on_message(self, text: str, state: SessionState, profile: Profile) -> None:
        """Only a reply with a single large figure is plain enough to judge."""
        if not self.calculated:
            return
        result = abs(float(self.calculated))
        figures = {float(each.replace(",", "")): each for each in _FIGURE.findall(text)}
        large = [written for value, written in figures.items() if value >= 100]
        if any(abs(value - result) <= _ROUNDING * result for value in figures):
            self.calculated = self.misquoted = ""
        elif len(large) == 1 and _ANSWER.search(text) and not _RESCALED.search(text):
            self.misquoted = large[0]

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.calculated = ""
