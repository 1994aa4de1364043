"""Checks each anchor of a fact against one commit, and combines the findings into a verdict."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import msgspec

from memory.facts.checking import modules, names
from memory.facts.checking.anchors import Anchor, AnchorKind, Sense
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.declarations import DECLARED, find_declaration
from memory.facts.checking.search import Match, Matches, Search
from memory.facts.checking.snapshot import Entry, Snapshot, is_glob
from memory.facts.code.formats import DOCS, IGNORED, MANIFESTS, SOURCES, format_of, is_test


class Status(StrEnum):
    ACTIVE = "ACTIVE"
    VERIFIED = "VERIFIED"
    REFUTED = "REFUTED"


class Result(StrEnum):
    HOLDS = "holds"
    CONTRADICTED = "contradicted"
    UNKNOWN = "unknown"


class Claim(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that verification knows of a fact."""

    anchors: list[Anchor] = []
    # What the text says besides. It is verified only if these hold too.
    guards: list[Anchor] = []
    doubt: str = ""  # Why the anchors cannot verify the text, even if they hold.
    # The code once bore it out. So the text was read rightly, and even a weak guess refutes it.
    proven: bool = False
    stale: str = ""  # Why the audit finds its line in an instruction file stale.


class Finding(msgspec.Struct, frozen=True):
    anchor: str
    result: Result
    file: str = ""
    line: int | None = None
    note: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return " ".join(
            filter(
                None,
                [
                    f"{self.anchor}: {self.result}",
                    place and f"at {place}",
                    self.note and f"({self.note})",
                ],
            )
        )


class Verdict(NamedTuple):
    status: Status
    findings: list[Finding]
    note: str = ""


def judge(claim: Claim, snapshot: Snapshot, deadline: Deadline) -> Verdict:
    if claim.stale:
        return Verdict(
            Status.REFUTED,
            [Finding("its line in the instructions", Result.CONTRADICTED, note=claim.stale)],
        )
    findings, guarded = (
        [check(anchor, snapshot, deadline, firmly=claim.proven) for anchor in anchors]
        for anchors in (claim.anchors, claim.guards)
    )
    unmet = [each for each in guarded if each.result != Result.HOLDS]
    if claim.proven:
        findings += unmet
    results = {finding.result for finding in findings}
    if Result.CONTRADICTED in results:
        return Verdict(Status.REFUTED, findings)
    if results != {Result.HOLDS} or claim.doubt:
        return Verdict(Status.ACTIVE, findings, claim.doubt)
    if unmet:
        note = f"The text also claims “{unmet[0].anchor}”, which the code does not bear out."
        return Verdict(Status.ACTIVE, findings, note)
    return Verdict(Status.VERIFIED, findings)


def check(anchor: Anchor, snapshot: Snapshot, deadline: Deadline, firmly: bool = False) -> Finding:
    deadline.left()
    search = Search(anchor, snapshot, snapshot.matching(anchor.scope, anchor.guessed), deadline)
    finding = _look(search) if search.paths or not anchor.scope else _scope_missing(search)
    if anchor.sense == Sense.VALUE and finding.result != Result.HOLDS:
        for path, line, _ in names.find_other_value(search):
            if not _doubt_about_place(search, path):
                return Finding(str(anchor), Result.CONTRADICTED, path, line, "Its value differs.")
    if anchor.weak and not firmly and finding.result == Result.CONTRADICTED:
        note = f"{finding.note} A weak guess refutes nothing.".strip()
        return msgspec.structs.replace(finding, result=Result.UNKNOWN, note=note)
    return finding


def _look(search: Search) -> Finding:
    anchor, doubtful = search.anchor, None
    find = find_declaration if anchor.sense in DECLARED else _FINDERS[anchor.kind]
    for path, line, doubt in find(search):
        doubt = doubt or _doubt_about_place(search, path)
        if not doubt:
            result = Result.CONTRADICTED if anchor.absent else Result.HOLDS
            return Finding(str(anchor), result, path, line, "It is there." if anchor.absent else "")
        doubtful = doubtful or Match(path, line, doubt)
    if doubtful := doubtful or _unreadable(search):
        return Finding(str(anchor), Result.UNKNOWN, *doubtful)
    where = search.paths[0] if search.is_one_file else ""
    result = Result.HOLDS if anchor.absent else Result.CONTRADICTED
    return Finding(str(anchor), result, where, None, "The code has no such thing.")


def _doubt_about_place(search: Search, path: str) -> str:
    anchor = search.anchor
    if anchor.kind != AnchorKind.FILE and not search.counts(path):
        return "It is only in docs or vendored code."
    if anchor.guessed and not anchor.scope and anchor.kind != AnchorKind.FILE and is_test(path):
        return "It is only in tests or examples."
    if anchor.guessed and anchor.absent and len(search.paths) > 1 and "." in anchor.scope:
        return "Several files go by that name."
    return ""


def _unreadable(search: Search) -> Match | None:
    if search.anchor.kind == AnchorKind.FILE:
        return None
    if search.is_one_file and format_of(search.paths[0]) in (DOCS, IGNORED):
        return Match(search.paths[0], None, "Docs, lock files and images are not evidence.")
    relevant = SOURCES | MANIFESTS if search.anchor.kind == AnchorKind.PACKAGE else SOURCES
    for path, file_format, outline in search.files(None if search.is_one_file else relevant):
        # One damaged source file among many hides nothing that is not named in its text.
        vital = file_format in MANIFESTS or (search.is_one_file and file_format in SOURCES)
        damaged = vital and not outline.parsed and search.anchor.kind != AnchorKind.TEXT
        linked = not search.snapshot.entries[path].blob and not search.is_one_file
        if (damaged or not outline.readable) and search.counts(path) and not linked:
            return Match(path, None, "The file cannot be read in full.")
    return None


def _scope_missing(search: Search) -> Finding:
    anchor = search.anchor
    doubt = may_exist(anchor, search.snapshot, anchor.scope)
    if doubt or (anchor.absent and is_glob(anchor.scope)):
        return Finding(str(anchor), Result.UNKNOWN, anchor.scope, None, doubt or "Nothing matches.")
    return Finding(str(anchor), Result.CONTRADICTED, anchor.scope, None, "The path is missing.")


def _find_file(search: Search) -> Matches:
    anchor, snapshot = search.anchor, search.snapshot
    found = snapshot.matching(anchor.value, loosely=anchor.guessed or bool(anchor.scope))
    if anchor.scope:
        found = sorted(set(found) & set(search.paths))
    if found:
        elsewhere = anchor.absent and "/" in anchor.value and not anchor.scope
        elsewhere = elsewhere and not snapshot.matching(anchor.value)
        yield Match(found[0], 1, "A path only ends that way." if elsewhere else "")
    elif doubt := may_exist(anchor, snapshot, anchor.value):
        yield Match(anchor.value, None, doubt)


def may_exist(anchor: Anchor, snapshot: Snapshot, path: str) -> str:
    """The reason why a path with no match may still exist, or an empty string."""
    if snapshot.hides(path):
        return "The path leads through a link or into a submodule."
    folded = f"/{path.lower()}"
    if anchor.guessed and any(
        folded.endswith(f"/{each.lower()}") or f"/{each.lower()}".endswith(folded)
        for each in snapshot.entries
    ):
        return "A file has nearly that path."
    return ""


_FINDERS: dict[AnchorKind, Callable[[Search], Matches]] = {
    AnchorKind.FILE: _find_file,
    AnchorKind.IMPORT: modules.find_import,
    AnchorKind.PACKAGE: modules.find_package,
    AnchorKind.ENV: names.find_env,
    AnchorKind.SYMBOL: names.find_symbol,
    AnchorKind.TEXT: names.find_text,
}


def is_confined(claim: Claim) -> bool:
    """Whether the claim is only about paths that it names, and not the whole repository."""
    return all(
        each.scope or each.kind == AnchorKind.FILE for each in (*claim.anchors, *claim.guards)
    )


class Difference:
    """The paths that differ between two commits. A verdict that touches none holds at both."""

    def __init__(self, paths: list[str]) -> None:
        # Each counts as a link, so that it also touches whatever lies below it.
        self._tree = Snapshot("", dict.fromkeys(paths, Entry("", 0)), lambda *_: iter(()))

    def spares(self, claim: Claim, deadline: Deadline) -> bool:
        for anchor in (*claim.anchors, *claim.guards):
            deadline.left()
            named = (
                [anchor.scope, anchor.value] if anchor.kind == AnchorKind.FILE else [anchor.scope]
            )
            for path in filter(None, named):
                if self._tree.matching(path, loosely=True) or may_exist(anchor, self._tree, path):
                    return False
        return is_confined(claim)
