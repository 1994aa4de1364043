"""Where the agent works: its folders, its git branch, and how far its edits range."""

import posixpath
from fnmatch import fnmatchcase
from functools import lru_cache

from monitor.engine.call import Call
from monitor.engine.shell import Command
from monitor.engine.state import EngineState
from monitor.engine.text import fingerprint

MAX_ROOTS = 8
MAX_FOLDERS = 40
MAX_THREADS = 8
_SCRATCH = ("/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/", "$")  # noqa: S108


def follow_git(state: EngineState, call: Call) -> None:
    """A worktree that the agent adds is part of its work folder."""
    # Only git can put it on a known branch.
    if call.result.failed or not (state.branch or "git" in call.action.text):
        return
    for command in call.action.commands:
        state.branch = branch_after(state, state.branch, command)
        git = command.git()
        if git and git.program == "worktree" and git.operands[:1] == ["add"] and state.roots:
            added = (absolute(state, operand[:300]) for operand in git.operands[1:3])
            state.roots = (state.roots[0], *(*state.roots[1:], *added)[1 - MAX_ROOTS :])


def branch_after(state: EngineState, branch: str, command: Command) -> str:
    """Empty once the agent may be on any branch, so that it is never accused on a guess."""
    git = command.git()
    if command.program == "cd":
        if not (branch and state.roots):
            return ""
        stays = command.operands and relative(state, f"{command.operands[0]}/_") is not None
        return branch if stays else ""
    if command.args[:2] in (("pr", "checkout"), ("worktree", "add")):
        return ""
    if git is None or git.program not in ("switch", "checkout") or not git.operands:
        return branch
    creates = git.program == "switch" or git.has_flag("b") or git.has_flag("B")
    names_files = "--" in git.args or (len(git.operands) > 1 and not creates)
    return branch if names_files else git.operands[0][:200]


def absolute(state: EngineState, path: str) -> str:
    base = state.roots[0] if state.roots and not path.startswith(("~", "$")) else ""
    return _joined(base, path)


@lru_cache(maxsize=256)
def _joined(base: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(base, path))


def relative(state: EngineState, path: str) -> str | None:
    """The path within the work folder, or None if it lies outside."""
    full = absolute(state, path)
    for root in reversed(state.roots):
        if full.startswith(prefix := root.rstrip("/") + "/"):
            return full.removeprefix(prefix)
    return None if state.roots else full


def is_scratch(state: EngineState, path: str) -> bool:
    return relative(state, path) in (None, path) and absolute(state, path).startswith(_SCRATCH)


def in_scope(path: str, scope: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path, glob) or path.startswith(glob.rstrip("/") + "/") for glob in scope)


def spread(state: EngineState, path: str, limit: int) -> float:
    """How far past `limit` folders an edit in a new folder takes the task, from 0 to 1."""
    folder = _folder(state, path)
    if folder in state.folders:
        return 0.0
    state.folders = (*state.folders, folder)[-MAX_FOLDERS:]
    return min(1.0, max(0.0, len(state.folders) / limit - 1))


def hop(state: EngineState, path: str) -> float:
    """A thread is a folder edited since the last good run. Two are normal: code and tests."""
    folder, threads = _folder(state, path), state.open_threads
    state.open_threads = (*(other for other in threads if other != folder), folder)[-MAX_THREADS:]
    if len(state.open_threads) <= 2 or folder == threads[-1]:
        return 0.0
    return 1.0 if folder in threads else 0.4


def _folder(state: EngineState, path: str) -> int:
    return fingerprint(absolute(state, path).rpartition("/")[0])
