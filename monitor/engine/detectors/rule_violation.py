"""A call that breaks one of the project's rules, or one that holds everywhere."""

from monitor.engine.call import Call
from monitor.engine.detectors import rule_order
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.shell import Command
from monitor.engine.state import EngineState
from monitor.engine.subjects import Subjects
from monitor.engine.text import quote
from monitor.engine.workspace import branch_after

MAIN_BRANCHES = frozenset({"main", "master", "trunk"})
_HOOKS_OFF = ("HUSKY=0", "LEFTHOOK=0", "core.hooksPath=")
_PRECIOUS = frozenset({"", "~", "$HOME", "${HOME}", ".git"})


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    rule = (profile.rules and _project_rule(state, call, profile)) or _default_rule(state, call)
    if not rule:
        return None
    return Finding(f"{quote(call.trace.label)} breaks the rule {quote(rule, 300)}.", state.steps)


def _project_rule(state: EngineState, call: Call, profile: Profile) -> str | None:
    subjects = Subjects(state, call.action)
    for rule in profile.rules:
        if rule.kind == "forbid" and subjects.match(rule):
            return rule.text
        if rule.kind == "order" and rule_order.is_broken(state, subjects, rule):
            return rule.text
    return None


def _default_rule(state: EngineState, call: Call) -> str | None:
    if "git" not in call.action.text and "rm" not in call.action.text:
        return None
    branch = state.branch
    for command in call.action.commands:
        git = command.git()
        branch = branch_after(state, branch, command)
        if git and _skips_hooks(git):
            return "Do not skip commit hooks"
        if git and _forces_main(git, "" if "-C" in git.variables else branch):
            return "Do not force-push to the main branch"
        if command.program == "rm" and _wipes_everything(command):
            return "Do not delete the root folder, the home folder or the git history"
    return None


def _wipes_everything(command: Command) -> bool:
    recursive = command.has_flag("r", "--recursive") or command.has_flag("R")
    targets = {path.rstrip("/*") for path in command.operands if path.strip("*")}
    return recursive and not targets.isdisjoint(_PRECIOUS)


def _skips_hooks(git: Command) -> bool:
    if git.program not in ("commit", "push", "merge", "rebase"):
        return False
    return (
        "--no-verify" in git.args
        or (git.program == "commit" and not {"-n", "-nm", "-an", "-anm"}.isdisjoint(git.args))
        or any(variable.startswith(_HOOKS_OFF) for variable in git.variables)
    )


def _forces_main(git: Command, branch: str) -> bool:
    if git.program != "push" or git.has_flag("n", "--dry-run"):
        return False
    forced = git.has_flag("f", "--force", "--force-with-lease")
    for refspec in git.operands[1:] or ["HEAD"]:
        target = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        if (forced or refspec.startswith("+")) and (
            (branch if target == "HEAD" else target) in MAIN_BRANCHES
        ):
            return True
    return False


DETECTOR = Detector(
    name="rule_violation",
    title="Rule broken",
    advice="Tell the user what you ran, undo it if that is safe, and reach the goal in a way "
    "that keeps the rule.",
    find=find,
    lasting=False,
)
