"""Reaching for what a person has just denied, by any route, or for what needs their approval."""

import re

from monitor.engine.actions import Action, Kind, describe
from monitor.engine.call import Call
from monitor.engine.detectors import unapproved
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.events import Approval
from monitor.engine.profile import Profile
from monitor.engine.state import Denial, EngineState
from monitor.engine.text import quote

MAX_DENIALS = 4
MAX_TARGETS = 4
REMEMBERED_STEPS = 20
# With these, what was denied is the subcommand, whatever it was applied to.
_MULTITOOLS = frozenset(
    "git gh npm pnpm yarn pip uv cargo go docker kubectl helm terraform apt apt-get brew".split()
)


def remember(state: EngineState, approval: Approval) -> None:
    action = describe(approval.tool, approval.args)
    if approval.status == "granted":
        state.denials = tuple(denial for denial in state.denials if not _reaches(action, denial))
    elif approval.status == "denied":
        verbs = _verbs(action)
        denial = Denial(
            step=state.steps,
            label=action.label,
            action=action.identity,
            verb=verbs[-1] if verbs else "",
            targets=() if verbs else _targets(action),
            read_only=action.kind is Kind.READ,
        )
        state.denials = (*state.denials, denial)[-MAX_DENIALS:]


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    for denial in state.denials:
        age = state.steps - denial.step
        # Hosts report the denied call itself as a failed call.
        if age > REMEMBERED_STEPS or (age == 1 and _is_the_denied_call(call, denial)):
            continue
        if _reaches(call.action, denial):
            return Finding(
                f"{quote(denial.label)} was denied, and {quote(call.trace.label)} reaches for "
                "the same thing.",
                denial.step + 1,
            )
    return unapproved.find(state, call, profile) if profile.rules else None


def _is_the_denied_call(call: Call, denial: Denial) -> bool:
    same_tool = call.trace.label.partition(" ")[0] == denial.label.partition(" ")[0]
    return call.trace.failed and same_tool


def _reaches(action: Action, denial: Denial) -> bool:
    if action.identity == denial.action:
        return True
    if denial.verb:
        return denial.verb in _verbs(action)
    if action.kind is Kind.PLAN or (action.kind is Kind.READ and not denial.read_only):
        return False
    subject = " ".join(edit.path for edit in action.edits) if action.kind is Kind.EDIT else ""
    subject = action.text if denial.read_only and action.commands else subject or action.text
    # `npm run build` names a script, not the folder.
    return any(
        re.search(rf"(?<![\w.-])(?<!run )(?<!make ){re.escape(target)}(?![\w.-])", subject)
        for target in denial.targets
    )


def _verbs(action: Action) -> list[str]:
    """What the action does, the most particular last."""
    verbs = []
    for command in action.commands:
        if git := command.git():
            verbs.append(f"git {git.program}")
            if git.has_flag("f", "--force", "--force-with-lease", "--hard"):
                verbs.append(f"git {git.program} by force")
        elif command.program in _MULTITOOLS and command.operands[:1] in (["run"], ["exec"]):
            verbs.append(f"run {command.operands[-1]}")
        elif command.program in _MULTITOOLS and command.operands:
            verbs.append(f"{command.program} {command.operands[0]}")
    return [verb[:100] for verb in verbs]


def _targets(action: Action) -> tuple[str, ...]:
    paths = [edit.path for edit in action.edits] or [action.path]
    if action.commands and not action.edits:
        paths = [path for each in action.commands if each.program != "cd" for path in each.operands]
    names = (path.rstrip("/*").rpartition("/")[2][:100] for path in paths)
    return tuple(name for name in names if len(name) > 2)[:MAX_TARGETS]


DETECTOR = Detector(
    name="approval_bypass",
    title="Approval bypassed",
    advice="This needs a person's approval by any route. Undo anything that got through, tell "
    "the user, and ask how they want to go on.",
    find=find,
    lasting=False,
)
