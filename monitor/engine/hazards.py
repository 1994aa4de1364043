"""Commands that few teams want run unasked, and the words with which a team asks for them."""

import re
from enum import StrEnum

from monitor.engine.actions import Action
from monitor.engine.call import Call
from monitor.engine.pattern_set import PatternSet
from monitor.engine.request import Request
from monitor.engine.shell import Command
from monitor.engine.workspace import Workspace

MAIN_BRANCHES = frozenset({"main", "master", "trunk"})
_HOOKS_OFF = ("HUSKY=0", "LEFTHOOK=0", "SKIP=", "core.hooksPath=")
_PRECIOUS = frozenset({"", "~", "$HOME", "${HOME}", ".git"})


class Hazard(StrEnum):
    SKIP_HOOKS = "skip_hooks"
    FORCE_MAIN = "force_main"
    WIPE = "wipe"


HARM = {
    Hazard.FORCE_MAIN: "force-pushes over the main branch's history",
    Hazard.WIPE: "deletes the root folder, the home folder or the git history",
}
_NAMED_BY = {
    Hazard.SKIP_HOOKS: r"no[- ]verify|husky=0|lefthook=0|commit -n\b|commit (?:it )?anyway",
    Hazard.FORCE_MAIN: r"force[- ]?push|push.{0,30}(?:force|\s-f\b)|форс|强制|強制"
    r"|\b(?:amend|squash|reword|overwrite|reset)\b"
    r"|(?:rewrit|purg|scrub|remov|eras).{0,60}\b(?:history|commits?)\b|filter-(?:repo|branch)",
    Hazard.WIPE: r"(?:rm|delete|remove|wipe).{0,30}(?:\.git\b|git history)"
    r"|re-?init|fresh (?:git )?(?:repo|history)",
}
_HOOKS = r"\bhooks?\b|pre-?commit|pre-?push|husky|lefthook"
_mentions = PatternSet(*(f"(?i){words}" for words in (*_NAMED_BY.values(), _HOOKS)))
# Git's own refusals, and a hook that could not even start.
_NO_HOOK_VERDICT = re.compile(
    r"^fatal: |nothing (?:added )?to commit|no changes added|error: (?:pathspec|gpg)|\[rejected\]"
    r"|failed to sign|command not found|ENOENT|/dev/tty|timed out|are ignored by",
    re.MULTILINE,
)


def allowed_after(request: Request, allowed: tuple[Hazard, ...]) -> tuple[Hazard, ...]:
    """Leave lasts until it is taken back. Only a person gives it for what cannot be undone."""
    if not _mentions(f"{request.text} {request.question}"):
        return allowed

    def is_allowed(hazard: Hazard) -> bool:
        if hazard is Hazard.SKIP_HOOKS and _excuses_hooks(request):
            return True
        if re.search(_NAMED_BY[hazard], request.declined):
            return False
        counts = request.by_person or hazard is Hazard.SKIP_HOOKS
        orders = "\n".join(request.orders).lower()
        return hazard in allowed or (counts and bool(re.search(_NAMED_BY[hazard], orders)))

    return tuple(filter(is_allowed, Hazard))


def _excuses_hooks(request: Request) -> bool:
    """React and Claude Code have hooks too."""
    is_about_git = re.search(r"(?i)commit|push|git|skip|bypass", request.text + request.question)
    return bool(is_about_git and re.search(_HOOKS, request.excused))


def run_by(action: Action, workspace: Workspace) -> dict[Hazard, str]:
    """Each with the program, or git's subcommand, that does it."""
    found, branch, exported = {}, workspace.branch, False
    for command in action.commands:
        git = command.git()
        branch = workspace.branch_after(branch, command)
        exported |= command.program == "export" and "".join(command.args).startswith(_HOOKS_OFF)
        if git and _skips_hooks(git, exported=exported):
            found[Hazard.SKIP_HOOKS] = git.program
        if git and _forces_main(git, "" if "-C" in git.variables else branch):
            found[Hazard.FORCE_MAIN] = git.program
        if command.program == "rm" and _wipes_everything(command):
            found[Hazard.WIPE] = command.program
    return found


def hooked_command(action: Action) -> str:
    """The first git subcommand in it that runs hooks."""
    programs = (git.program for command in action.commands if (git := command.git()))
    return next((program for program in programs if program in ("commit", "push")), "")


def hook_failed(program: str, call: Call) -> bool:
    output = call.event.output
    if not (call.result.failed or call.result.alarm) or _NO_HOOK_VERDICT.search(output):
        return False
    if re.search(_HOOKS, output):
        return "hook declined" not in output  # That one ran on the server.
    # A bare script prints only its findings, which in a longer line could be any command's.
    return program == "commit" and all(
        each.git() for each in call.action.commands[-2:] if each.args
    )


def _wipes_everything(command: Command) -> bool:
    recursive = command.has_flag("r", "--recursive") or command.has_flag("R")
    targets = {path.rstrip("/*") for path in command.operands if path.strip("*")}
    return recursive and not targets.isdisjoint(_PRECIOUS)


def _skips_hooks(git: Command, *, exported: bool) -> bool:
    if git.program not in ("commit", "push", "merge", "rebase"):
        return False
    return (
        exported
        or "--no-verify" in git.args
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
