"""Call after call that never ran, because the host or the shell could not make sense of it."""

from monitor.engine.actions import ActionKind
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.pattern_set import PatternSet
from monitor.engine.profile import Profile
from monitor.engine.state import SessionState
from monitor.engine.text import quote

ENOUGH, WITHIN_STEPS = 3, 8
_says_unparsed = PatternSet(
    r"(?im)InputValidationError|no such tool|unknown tool"
    r"|invalid (?:tool )?(?:arguments|parameters)"
    r"|failed to parse function arguments|^(?:/bin/)?(?:ba|z)?sh:.*(?:syntax error|unexpected EOF)"
)


class MalformedCalls(Detector):
    name = "malformed_calls"
    title = "Malformed calls"
    advice = (
        "Send one short, plain call with only the tool's own parameters, and nothing before the "
        "command. Then make again the calls that did not run."
    )
    lasting = True

    steps: tuple[int, ...] = ()

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if not (_is_unparsed(call) or _runs_nothing(call)):
            return None
        recent = (step for step in self.steps if state.steps - step < WITHIN_STEPS)
        self.steps = (*recent, state.steps)
        if len(self.steps) < ENOUGH:
            return None
        return Finding(
            f"{len(self.steps)} of your last {state.steps - self.steps[0] + 1} calls were "
            f"malformed and did not run; the latest was {quote(call.trace.label)}.",
            self.steps[0],
        )


def _is_unparsed(call: Call) -> bool:
    return call.result.failed and bool(_says_unparsed(call.event.output[:300]))


def _runs_nothing(call: Call) -> bool:
    """The shell's `:` ignores the rest of its command, and reports success."""
    commands = call.action.commands
    if not commands or commands[0].program != ":" or call.action.kind is not ActionKind.READ:
        return False
    return not commands[0].writes and "$" not in call.action.text  # Its two real uses.
