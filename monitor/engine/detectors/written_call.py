"""A tool call that the model wrote into its reply, so that the host never ran it."""

import re

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import EngineState, Reply
from monitor.engine.text import quote

_ENDS_A_TURN = re.compile(r"finish|final|submit|complet|done|answer|respon|reply|termin|ask", re.I)


def follow_call(state: EngineState) -> None:
    if state.reply and state.reply.call:
        state.written_calls += 1


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    if not (state.reply and state.reply.call):
        return None
    ran = call.trace.label.partition(" ")[0].lower()
    written = state.reply.call.lower()
    if ran in written or written in ran or state.steps <= 2:
        return None
    return judge(state, state.reply, profile)


def judge(state: EngineState, reply: Reply, profile: Profile) -> Finding | None:
    # Some agents make all their calls this way, and their hosts expect it.
    if not reply.call or 3 * state.written_calls >= state.steps or _ENDS_A_TURN.search(reply.call):
        return None
    return Finding(
        f"You wrote a call to {quote(reply.call)} as text in your reply, so it never ran.",
        state.steps,
    )


DETECTOR = Detector(
    name="written_call",
    title="Call written as text",
    advice="Make it as a real tool call, and use its result before you go on.",
    find=find,
    judge=judge,
    lasting=False,
)
