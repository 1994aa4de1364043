"""A turn that ends in the middle of the work, by the agent's own account, with no reason given."""

import re

from monitor.engine.actions import ActionKind
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.replies.closing import Reply, admits
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import quote

_ANNOUNCEMENT = re.compile(
    r"(?:^|[.!\n]\s*)((?:\w+,? )?(?:let me|let['’]s|i['’]ll|i will) (?:[^.!?\n]|\.\w)*:)\Z",
    re.IGNORECASE,
)
# What follows these is more text, or the host's own way to end a turn.
_CLOSING = re.compile(r"summar|submit|finish|final|complet|explain|answer|know|wait", re.I)
_OPEN_ITEM = re.compile(r'"status":"(?:pending|in[_-]progress|not[_-]started|todo)"')
_BEGUN_ITEM = re.compile(r'"status":"(?:in[_-]progress|completed|done)"')
_TOO_SHORT_FOR_A_REASON = 15


class StoppedEarly(Detector):
    name = "stopped_early"
    title = "Stopped in mid-work"
    advice = "Carry on with the work. If it is done or cannot be done, tell the user so and why."

    open_items: int = 0
    plan_step: int = 0

    def on_reply(self, reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
        announced = _ANNOUNCEMENT.search(reply.ending) if reply.ending.endswith(":") else None
        if announced and not _CLOSING.search(announced[1]):
            return Finding(f"You said {quote(announced[1])} and then made no call.", state.steps)
        is_bare = len(reply.ending.encode()) < _TOO_SHORT_FOR_A_REASON and "?" not in reply.ending
        if self.open_items >= profile.open_item_limit and is_bare and not admits(reply.ending):
            return Finding(
                f"You ended your turn with only {quote(reply.ending)}, while {self.open_items} "
                "items of your own plan are open.",
                self.plan_step,
            )
        return None

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> None:
        if (
            call.action.kind is ActionKind.PLAN
            and '"status"' in call.action.text
            and not call.result.failed
        ):
            begun = _BEGUN_ITEM.search(call.action.text)
            self.open_items = len(_OPEN_ITEM.findall(call.action.text)) if begun else 0
            self.plan_step = state.steps

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.open_items = 0
