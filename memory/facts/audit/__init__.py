"""Checks a repository's instruction files against its code and history, with no server."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memory.facts.audit.codebase import Codebase, Commit, WorkTree
from memory.facts.audit.instructions import Instructions, instruction_files
from memory.facts.audit.judging import Gone, Judge, Status, Verdict
from memory.facts.audit.mentions import Line, lines_of


class Claim(NamedTuple):
    file: str
    line: int
    text: str
    status: Status
    reason: str
    gone: tuple[Gone, ...]


class Audit(NamedTuple):
    """Files are named from the audited folder."""

    files: dict[str, Instructions]
    claims: list[Claim]  # One for each line with something to say.


def audit(folder: Path) -> list[Claim]:
    return _audit(WorkTree(folder)).claims


def audit_commit(folder: Path, commit: str) -> Audit:
    with TemporaryDirectory() as scratch:
        return _audit(Commit(folder, commit, Path(scratch)))


def _audit(code: Codebase) -> Audit:
    if not (files := instruction_files(code)):
        return Audit({}, [])
    lines = {path: lines_of(path, file.text.removeprefix("\ufeff")) for path, file in files.items()}
    mentions = [each for own in lines.values() for line in own for each in line.mentions]
    judge = Judge(code, mentions)
    claims = [
        _claim(code.shown(path), line, [judge.verdict(each, line) for each in line.mentions])
        for path, own in lines.items()
        for line in own
    ]
    return Audit({code.shown(path): file for path, file in files.items()}, claims)


def _claim(file: str, line: Line, verdicts: list[Verdict]) -> Claim:
    reasons: defaultdict[Status, list[str]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.reason:
            reasons[verdict.status].append(verdict.reason)
    if Status.STALE in reasons:
        status, said = Status.STALE, reasons[Status.STALE]
    elif Status.HOLDS in reasons:
        status, said = Status.HOLDS, reasons[Status.HOLDS] + reasons[Status.UNCHECKED]
    else:
        status = Status.UNCHECKED
        said = reasons[status] or ["It names nothing that the repository can show."]
    gone = tuple(dict.fromkeys(verdict.gone for verdict in verdicts if verdict.gone))
    return Claim(file, line.number, line.text, status, " ".join(dict.fromkeys(said)), gone)
