"""What a call left behind: changed files, commits, pull requests and the results of checks."""

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from monitor.engine import causes, shell, testing
from monitor.engine.actions import Action, only_reads
from monitor.engine.call import Call
from monitor.engine.edits import MAX_PATH_LENGTH, Change
from monitor.engine.shell import Command
from monitor.engine.text import one_line, without_colour
from monitor.engine.workspace import Workspace

SUBJECT_LENGTH = 200
_MOST_COMPARED = 4000  # Lines. Comparing takes quadratic time, so more count as all replaced.
_COMMITTING = frozenset({"commit", "cherry-pick", "revert", "rebase", "merge"})
_COMMITTED = re.compile(
    r"^\[(?:detached HEAD|([^\]\s]{1,200}))[^\]\n]{0,40} ([0-9a-f]{7,64})\] (.*)", re.MULTILINE
)
_PULL_REQUEST = re.compile(
    r"https?://[\w.:-]{1,100}/[\w./-]{1,200}/(?:pulls?|merge_requests)/\d{1,9}"
)
_OPENS_PULL_REQUEST = re.compile(r"(?i)create_?(?:pull|merge)_?request")
_NONE_FAILED = re.compile(r"(?i)\b(?:0|no) (?:\w+ )?(?:error|fail)")
_UNEXPANDED = re.compile(r"[$*?`{]")


class ChangedFile(NamedTuple):
    path: str  # From the work folder, if it lies inside.
    location: str  # Absolute, if the work folder is known.
    added: int
    removed: int


class MadeCommit(NamedTuple):
    sha: str  # As short as git printed it. Empty if it printed none.
    subject: str
    branch: str = ""


def changed_files(call: Call, workspace: Workspace) -> Iterator[ChangedFile]:
    action = call.action
    if not call.trace.edits or (action.commands and call.in_scratch):
        return
    moves = [each for each in action.commands if each.program == "cd"]
    folder = posixpath.join("", *(each.operands[0] if each.operands else "~" for each in moves))
    for path, (added, removed) in (call.event.changed_lines or changed_lines(action)).items():
        named = posixpath.join(folder, path)[:MAX_PATH_LENGTH]
        is_unsure = named.startswith("/dev/") or (action.commands and _UNEXPANDED.search(named))
        if not (is_unsure or workspace.is_scratch(named)):
            location = workspace.absolute(named)
            yield ChangedFile(workspace.relative(named) or location, location, added, removed)


def changed_lines(action: Action) -> dict[str, tuple[int, int]]:
    """Added and removed, by path as the call spells it. A file written whole counts as added."""
    counts: dict[str, tuple[int, int]] = {}
    for change in action.edits:
        added, removed = _lines(change, action)
        so_far = counts.get(change.path, (0, 0))
        counts[change.path] = so_far[0] + added, so_far[1] + removed
    return counts


def _lines(change: Change, action: Action) -> tuple[int, int]:
    if action.commands and change.after == action.text:  # Only a here-document shows its lines.
        return len(shell.heredoc(action.text).splitlines()), 0
    before, after = (change.before or "").splitlines(), change.after.splitlines()
    kept = 0
    if before and len(before) + len(after) <= _MOST_COMPARED:
        kept = sum(each.size for each in SequenceMatcher(None, before, after).get_matching_blocks())
    return len(after) - kept, len(before) - kept


def made_commits(call: Call) -> list[MadeCommit]:
    """Git's own line proves a commit, even if a later command of the call failed."""
    gits = (command.git() for command in call.action.commands)
    committing = [git for git in gits if git and git.program in _COMMITTING]
    if not committing or call.in_scratch:
        return []
    if printed := _COMMITTED.findall(without_colour(call.event.output)):
        return [MadeCommit(sha, one_line(said, SUBJECT_LENGTH), on) for on, sha, said in printed]
    is_quiet = call.event.ok and not call.result.failed and "to commit" not in call.event.output
    subjects = (_subject(each, call.action.text) for each in committing if is_quiet)
    return [MadeCommit("", each) for each in subjects if each and not _was_refused(call, each)]


def _was_refused(call: Call, subject: str) -> bool:
    """A pipe or a wrapper hides git's exit status, but not a hook's last word."""
    last_line = call.event.output.rstrip().rpartition("\n")[2]
    is_harmless = subject[:30] in last_line or _NONE_FAILED.search(last_line)
    return not is_harmless and causes.names_a_failure(last_line)


def _subject(commit: Command, line: str) -> str:
    if commit.program != "commit" or "--dry-run" in commit.args:
        return ""
    for flag, value in zip(commit.args, commit.args[1:], strict=False):
        if re.fullmatch(r"-[a-z]*[mF]|--message", flag):
            is_piped = value == "-" or value.startswith("$")
            message = shell.heredoc(line) if is_piped else "" if flag[-1] == "F" else value
            return one_line(message.strip().partition("\n")[0], SUBJECT_LENGTH)
    return ""


def opened_pull_request(call: Call) -> str:
    """Its address, or nothing."""
    opens = _OPENS_PULL_REQUEST.search(call.event.tool) or any(
        each.args[:2] in (("pr", "create"), ("mr", "create")) for each in call.action.commands
    )
    found = _PULL_REQUEST.findall(call.event.output) if opens and not call.in_scratch else []
    return found[-1] if found else ""


def checks_run(call: Call) -> list[str]:
    """The tests, linters and builds that the call ran to an end on the agent's work."""
    if call.on_other_code or call.in_scratch or call.event.is_running:
        return []
    trials = testing.trials(call.action)
    checks = [
        one_line(" ".join([command.program, *command.args]), 80)
        for command in call.action.commands
        if (testing.lints(command) or (command in trials and _is_check(command)))
        and not _only_asks(command)
    ]
    # A failure does not say which command of a chain it came from.
    return [" && ".join(checks)[:160]] if call.result.failed and len(checks) > 1 else checks


def _only_asks(command: Command) -> bool:
    """Where a tool is, or what it takes, says nothing of the work."""
    asks = command.args[:1] == ("version",) or not {"--version", "--help"}.isdisjoint(command.args)
    return asks or only_reads(command)


def _is_check(command: Command) -> bool:
    builds = testing.only_builds(command) or testing.runs_all_checks(command)
    return builds or bool(testing.test_words(command))
