"""A tool call that the model wrote into its reply, so that the host never ran it."""

import re

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.replies.closing import Reply
from monitor.engine.state import SessionState
from monitor.engine.text import quote

_ENDS_A_TURN = re.compile(r"finish|final|submit|complet|done|answer|respon|reply|termin|ask", re.I)


class WrittenCall(Detector):
    name = "written_call"
    title = "Call written as text"
    advice = "Make it as a real tool call, and use its result before you go on."

    written_calls: int = 0

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if not (state.reply and state.reply.call):
            return None
        ran = call.trace.label.partition(" ")[0].lower()
        written = state.reply.call.lower()
        was_run = ran in written or written in ran or state.steps <= 2
        finding = None if was_run else self.on_reply(state.reply, state, profile)
        self.written_calls += 1
        return finding

    def on_reply(self, reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
        # Some agents make all their calls this way, and their hosts expect it.
        if (
            not reply.call
            or 3 * self.written_calls >= state.steps
            or _ENDS_A_TURN.search(reply.call)
        ):
            return None
        return Finding(
            f"You wrote a call to {quote(reply.call)} as text in your reply, so it never ran.",
            state.steps,
        )
