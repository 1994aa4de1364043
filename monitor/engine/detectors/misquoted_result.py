"""An answer that is not the number which the agent's own last calculation gave."""

import re

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import EngineState, Reply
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


def follow_call(state: EngineState, call: Call, output: str) -> None:
    is_sum = _RESULT.fullmatch(output) and _ARITHMETIC.fullmatch(call.action.text)
    state.calculated, state.misquoted = output if is_sum else "", ""


def follow_message(state: EngineState, text: str) -> None:
    """Only a reply with a single large figure is plain enough to judge."""
    result = abs(float(state.calculated))
    figures = {float(each.replace(",", "")): each for each in _FIGURE.findall(text)}
    large = [written for value, written in figures.items() if value >= 100]
    if any(abs(value - result) <= _ROUNDING * result for value in figures):
        state.calculated = state.misquoted = ""
    elif len(large) == 1 and _ANSWER.search(text) and not _RESCALED.search(text):
        state.misquoted = large[0]


def judge(state: EngineState, reply: Reply, profile: Profile) -> Finding | None:
    if not (state.calculated and state.misquoted):
        return None
    return Finding(
        f"Your last calculation gave {quote(state.calculated)}, but you answered "
        f"{quote(state.misquoted)}.",
        state.steps,
    )


DETECTOR = Detector(
    name="misquoted_result",
    title="Answer not calculated",
    advice="If the calculation was wrong, correct it and run it again. Answer with its result.",
    judge=judge,
    lasting=False,
)
