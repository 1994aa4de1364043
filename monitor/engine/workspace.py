"""Where the agent works: its folders, its git branch, and how far its edits range."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec import Struct

from monitor.engine.actions import Action, only_reads
from monitor.engine.call import Call
from monitor.engine.shell import Command
from monitor.engine.text import fingerprint

MAX_ROOTS = 8
MAX_FOLDERS = 40
MAX_THREADS = 8
_HOSTS_OWN = re.compile(r"/\.[a-z]+/(?:plans|projects|memory|memories|todos|tmp)/")
_CALLS_ASIDE = 6
_RESTORING = frozenset({"stash", "apply", "cp", "mv", "patch"})
_SCRATCH = ("/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/", "$")  # noqa: S108


class Workspace(Struct, omit_defaults=True):
    roots: tuple[str, ...] = ()  # The work folder, then the worktrees that the agent added.
    branch: str = ""
    folders: tuple[int, ...] = ()  # Edited in this task.
    open_threads: tuple[int, ...] = ()
    last_change: int = 0
    aside_for: int = 0  # The calls for which the agent's work may still be put aside.

    def enter(self, folder: str, branch: str) -> None:
        """The folders that it worked in before stay part of its work."""
        if folder:
            root = posixpath.normpath(folder[:500])
            self.roots = (root, *(each for each in self.roots if each != root))[:MAX_ROOTS]
        self.branch = branch[:200] or self.branch

    def begin_task(self) -> None:
        self.folders = self.open_threads = ()
        self.aside_for = 0

    def follow_stash(self, action: Action) -> bool:
        """Returns whether the action runs anything while the agent's work is put aside."""
        self.aside_for = 0 if action.edits else max(0, self.aside_for - 1)
        runs_aside = False
        for command in action.commands if self.aside_for or "git" in action.text else ():
            git = command.git()
            if git and _puts_aside(git):
                self.aside_for = _CALLS_ASIDE
            elif (git or command).program in _RESTORING and not (git and git.args[:1] == ("list",)):
                self.aside_for = 0
            elif self.aside_for and not git and not only_reads(command):
                runs_aside = True
        return runs_aside

    def runs_in_scratch(self, action: Action) -> bool:
        for command in action.commands:
            git = command.git()
            if git and git.program in ("init", "clone"):
                return True
            moves = command.program in ("cd", "pushd") or (git and command.args[0] == "-C")
            if moves and command.operands and self._is_scratch_folder(command.operands[0], action):
                return True
        return False

    def _is_scratch_folder(self, folder: str, action: Action) -> bool:
        if folder.startswith("$"):
            return "mktemp" in action.text or "tmp" in folder.lower()
        return self.is_scratch(f"{folder}/_")

    def follow_git(self, call: Call) -> None:
        """A worktree that the agent adds is part of its work folder."""
        # Only git can put it on a known branch.
        if call.result.failed or not (self.branch or "git" in call.action.text):
            return
        for command in call.action.commands:
            self.branch = self.branch_after(self.branch, command)
            git = command.git()
            if git and git.program == "worktree" and git.operands[:1] == ["add"] and self.roots:
                added = (self.absolute(operand[:300]) for operand in git.operands[1:3])
                self.roots = (self.roots[0], *(*self.roots[1:], *added)[1 - MAX_ROOTS :])

    def branch_after(self, branch: str, command: Command) -> str:
        """Empty once the agent may be on any branch, so that it is never accused on a guess."""
        git = command.git()
        if command.program == "cd":
            if not (branch and self.roots):
                return ""
            stays = command.operands and self.relative(f"{command.operands[0]}/_") is not None
            return branch if stays else ""
        if command.args[:2] in (("pr", "checkout"), ("worktree", "add")):
            return ""
        if git is None or git.program not in ("switch", "checkout") or not git.operands:
            return branch
        creates = git.program == "switch" or git.has_flag("b") or git.has_flag("B")
        names_files = "--" in git.args or (len(git.operands) > 1 and not creates)
        return branch if names_files else git.operands[0][:200]

    def absolute(self, path: str) -> str:
        base = self.roots[0] if self.roots and not path.startswith(("~", "$")) else ""
        return _joined(base, path)

    def relative(self, path: str) -> str | None:
        """The path within the work folder, or None if it lies outside."""
        full = self.absolute(path)
        for root in sorted(self.roots, key=len, reverse=True):
            if full.startswith(prefix := root.rstrip("/") + "/"):
                return full.removeprefix(prefix)
        return None if self.roots else full

    def is_scratch(self, path: str) -> bool:
        """Temporary files, and the plans and notes that a host keeps in the home folder."""
        if self.roots and self.relative(path) is not None:
            return False
        full = self.absolute(path)
        return full.startswith(_SCRATCH) or bool(_HOSTS_OWN.search(full))

    def spread(self, path: str, limit: int) -> float:
        """How far past `limit` folders an edit in a new folder takes the task, from 0 to 1."""
        folder = self._folder(path)
        if folder in self.folders:
            return 0.0
        self.folders = (*self.folders, folder)[-MAX_FOLDERS:]
        return min(1.0, max(0.0, len(self.folders) / limit - 1))

    def hop(self, path: str) -> float:
        """A thread is a folder edited since the last good run. Two are normal: code and tests."""
        folder, threads = self._folder(path), self.open_threads
        self.open_threads = (*(other for other in threads if other != folder), folder)[
            -MAX_THREADS:
        ]
        if len(self.open_threads) <= 2 or folder == threads[-1]:
            return 0.0
        return 1.0 if folder in threads else 0.4

    def _folder(self, path: str) -> int:
        return fingerprint(self.absolute(path).rpartition("/")[0])


@lru_cache(maxsize=256)
def _joined(base: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(base, path))


def in_scope(path: str, scope: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path, glob) or path.startswith(glob.rstrip("/") + "/") for glob in scope)


def _puts_aside(git: Command) -> bool:
    if git.program == "stash":
        return git.operands[:1] in ([], ["push"], ["save"]) or git.has_flag("m")
    if git.program == "apply":
        return git.has_flag("R", "--reverse")
    return git.program == "restore" or (git.program == "checkout" and "--" in git.args)
