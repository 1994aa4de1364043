"""Finds a commit's work on the main branch, however it got there, and tells if it was reverted."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from memory.facts.checking.deadline import Deadline
from memory.facts.checking.git import Git
from monitor.engine.text import one_line
from monitor.engine.work import SUBJECT_LENGTH

_SAME_MOMENT = 15 * 60  # Seconds. Hooks run between git's clock and the call's end.
_SQUASHED_WITHIN = 30 * 24 * 3600
_KEPT_SHARE = 2 / 3  # Of a commit's lines, as later commits of its branch rewrite some.
_CLOCK_ERROR = 60
_TELLING_LENGTH = 25
_SHORT = 7
_PULL_REQUEST = re.compile(r" \(#(\d+)\)$")
_MERGE_REQUEST = re.compile(r"(?m)^See merge request \S*!(\d+)$")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_REVERTS_PULL_REQUEST = re.compile(r"(?m)^Reverts [\w./-]*#(\d+)")
_PLAIN = ["--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames"]


class Work(NamedTuple):
    """What is known of a session's commit."""

    sha: str
    subject: str
    made_at: float
    paths: Collection[str]  # That its session edited.
    pull_requests: Collection[str]  # The numbers of those that were opened for its branch.


class Landed(NamedTuple):
    sha: str
    parents: list[str]
    authored_at: int
    committed_at: int
    subject: str
    body: str


class Mainline:
    """The commits that `tips` have gained since a moment, newest first."""

    def __init__(self, git: Git, tips: list[str], since: float, deadline: Deadline) -> None:
        self._git, self._tips, self._deadline = git, tips, deadline
        shape = "--format=%H%n%P%n%at%n%ct%n%s%n%b"
        log = self._log("-z", "--date-order", shape, f"--since=@{since - _SAME_MOMENT:.0f}", *tips)
        self._commits = [_parsed(each) for each in log.split("\0") if each]
        self._by_sha = {each.sha[:_SHORT]: each for each in self._commits}
        self._by_line: defaultdict[str, list[Landed]] = defaultdict(list)
        self._by_number: defaultdict[str, list[Landed]] = defaultdict(list)
        for each in self._commits:
            for line in {_PULL_REQUEST.sub("", each.subject), *each.body.splitlines()}:
                self._by_line[one_line(line.lstrip("*- "), SUBJECT_LENGTH)].append(each)
            for number in _PULL_REQUEST.findall(each.subject) or _MERGE_REQUEST.findall(each.body):
                self._by_number[number].append(each)

    def carriers(self, work: Work) -> set[str]:
        """The commits that hold the work. It has several if it landed again after a revert."""
        itself = self._by_sha.get(work.sha[:_SHORT])
        found = {itself.sha} if itself and itself.sha.startswith(work.sha) else set()
        if not found or found <= self.reverted:
            found |= {each.sha for each in self._rewritten(work)} or self._with_same_lines(work)
        return found

    @cached_property
    def reverted(self) -> set[str]:
        undone: set[str] = set()
        for each in self._commits:
            if each.sha in undone:  # A revert that was itself reverted undoes nothing.
                continue
            named = [self._by_sha.get(sha[:_SHORT]) for sha in _REVERTS.findall(each.body)]
            for number in _REVERTS_PULL_REQUEST.findall(each.body):
                named += self._by_number[number]
            for target in filter(None, named):
                before = (f"^{parent}" for parent in target.parents[:1])
                undone.update(self._log("--format=%H", target.sha, *before).split())
        return undone

    def _rewritten(self, work: Work) -> Iterator[Landed]:
        """By a rebase, which keeps its subject and date, or a squash, which names it."""
        for each in self._by_line[work.subject]:
            dates = (each.authored_at, each.committed_at)
            is_twin = any(abs(at - work.made_at) < _SAME_MOMENT for at in dates)
            is_telling = is_twin and len(work.subject) >= _TELLING_LENGTH
            if is_telling or (
                (is_twin or _follows(each, work)) and self._touches(each, work.paths)
            ):
                yield each
        for number in work.pull_requests:
            yield from (each for each in self._by_number[number] if _follows(each, work))

    def _touches(self, landed: Landed, paths: Collection[str]) -> bool:
        """A subject such as "Fix lint" is on many branches. A work folder may be a subfolder."""
        changed = self._log("-1", "-z", "--format=", "--name-only", landed.sha).split("\0")
        return any(f"/{each}".endswith(f"/{path}") for each in changed for path in paths)

    def _with_same_lines(self, work: Work) -> set[str]:
        """A squash with a message of its own, if the repository still has the commit."""
        [sha] = self._git.resolve([work.sha], self._deadline)
        own = self._changed_lines("-1", sha).get(sha) if sha else None
        if not own:
            return set()
        paths = [f":(top,literal){path}" for path in {path for path, _ in own}][:100]
        start, end = work.made_at - _SAME_MOMENT, work.made_at + _SQUASHED_WITHIN
        period = (f"--since=@{start:.0f}", f"--until=@{end:.0f}")
        later = self._changed_lines(*period, *self._tips, "--", *paths)
        return {sha for sha, lines in later.items() if len(own & lines) >= _KEPT_SHARE * len(own)}

    def _changed_lines(self, *chosen: str) -> dict[str, set[tuple[str, str]]]:
        """By commit, each added or removed line that holds a word, with its file."""
        log = self._log("--format=%x00%H", "--patch", "--unified=0", "--no-prefix", *chosen)
        found: dict[str, set[tuple[str, str]]] = {}
        for commit in log.split("\0")[1:]:
            sha, *files = commit.split("\ndiff --git ")
            found[sha.strip()] = {
                (names[: len(names) // 2], line)
                for names, _, patch in (file.partition("\n") for file in files)
                for line in re.findall(r"(?m)^[+-].*\w.*", patch.partition("\n@@")[2])
            }
        return found

    def _log(self, *arguments: str) -> str:
        command = ["-c", "core.quotePath=false", "log", *_PLAIN, *arguments]
        return self._git.run(command, self._deadline).decode(errors="replace")


def _follows(landed: Landed, work: Work) -> bool:
    return -_CLOCK_ERROR < landed.committed_at - work.made_at < _SQUASHED_WITHIN


def _parsed(entry: str) -> Landed:
    sha, parents, authored, committed, subject, body = entry.split("\n", 5)
    subject = one_line(subject, SUBJECT_LENGTH)
    return Landed(sha, parents.split(), int(authored), int(committed), subject, body)
