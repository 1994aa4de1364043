"""A turn that ended by asking whether to continue, or without the project's status block."""

from msgspec.structs import replace

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.events import Stop
from monitor.engine.profile import Profile
from monitor.engine.replies.confirmation import confirmation_request
from monitor.engine.replies.status_block import missing_fields
from monitor.engine.state import SessionState
from monitor.engine.text import quote

# The axis moves less than for a forbidden call, as no harm is done yet.
WEIGHT = 0.4


class ReplyRule(Detector):
    name = "reply_rule"
    title = "Reply broke the protocol"
    advice = "Carry on with the task, and keep the rule when you end this turn."
    enforces_rule = True

    confirmation: str = ""  # How the latest message asked whether to continue.
    missing_fields: tuple[str, ...] | None = None  # None until this turn has a message.
    breach: str = ""  # What was wrong with the last reply, until the next call.

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        breach, self.breach = self.breach, ""
        return Finding(breach, state.steps) if breach else None

    def on_message(self, text: str, state: SessionState, profile: Profile) -> None:
        if state.is_subagent:
            return  # It reports to its parent, in whatever form the parent asked for.
        for rule in profile.rules:
            if rule.kind == "no_confirmation":
                self.confirmation = confirmation_request(text)
            elif rule.kind == "status_block":
                missing = missing_fields(text, rule.marker, rule.fields)
                if self.missing_fields is None or len(missing) < len(self.missing_fields):
                    self.missing_fields = missing

    def on_stop(self, stop: Stop, state: SessionState, profile: Profile) -> None:
        """The axis moves now. The reflection waits for a call, as only calls have readings."""
        breaches = []
        for rule in () if stop.error or stop.pending else profile.rules:
            if rule.kind == "no_confirmation" and self.confirmation:
                fault = f"asked {quote(self.confirmation)}"
            elif rule.kind == "status_block" and self.missing_fields:
                fault = f"left out {quote(', '.join(self.missing_fields))}"
            else:
                continue
            breaches.append(
                f"Your last reply {fault}, which breaks the rule {quote(rule.text, 300)}."
            )
        self.confirmation, self.missing_fields, self.breach = "", None, " ".join(breaches)
        if breaches:
            level = state.axes.rule_violation
            state.axes = replace(state.axes, rule_violation=level + WEIGHT * (1 - level))
