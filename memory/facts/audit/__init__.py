"""Checks a work tree's instruction files against its code and history, with no server."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from memory.facts.audit.codebase import Codebase
from memory.facts.audit.instructions import instruction_files
from memory.facts.audit.judging import Judge, Status, Verdict
from memory.facts.audit.mentions import Line, lines_of

_GIT_PROCESSES = 4


class Claim(NamedTuple):
    file: str
    line: int
    text: str
    status: Status
    reason: str


def audit(folder: Path) -> list[Claim]:
    """One claim for each line with something to say, with `file` relative to `folder`."""
    code = Codebase(folder)
    files = instruction_files(code)
    lines = {file: lines_of(file, text) for file, text in files.items()}
    mentions = [each for own in lines.values() for line in own for each in line.mentions]
    judge = Judge(code, mentions, notes=files.keys())
    with ThreadPoolExecutor(_GIT_PROCESSES) as pool:
        verdicts = dict(zip(mentions, pool.map(judge.verdict, mentions), strict=True))
    return [
        _claim(code.shown(file), line, [verdicts[each] for each in line.mentions])
        for file, own in lines.items()
        for line in own
    ]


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
    return Claim(file, line.number, line.text, status, " ".join(dict.fromkeys(said)))
