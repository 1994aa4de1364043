"""The stale lines of a project's instructions, what they have cost, and how to mend them."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from difflib import unified_diff
from functools import cache
from io import StringIO
from itertools import groupby
from typing import NamedTuple

from memory.facts.audit.judging import Gone
from memory.facts.models import InstructionFile, StaleLine
from monitor.cleaning import parse_event
from monitor.engine.actions import describe
from monitor.engine.events import ToolCall
from monitor.engine.text import one_line
from monitor.lib import prose
from monitor.models import Event, Project, Session
from monitor.sessions import search

_NEWEST_CALLS = 500
_MISSING = re.compile(
    r"no such|not exist|n't exist|not found|no \w+ (?:\S+ )?found|not find|n't find|undefined"
    r"|not defined|missing script|no rule to make|unknown (?:task|command|recipe)|no module named"
    r"|has no (?:exported |field |attribute)|cannot (?:import|resolve)|did not match",
    re.IGNORECASE,
)


class FailedCall(NamedTuple):
    session: Session
    step: int
    label: str
    error: str


class Stale(NamedTuple):
    line: StaleLine  # With its `file`, `number`, `text` and `reason`. As text, "CLAUDE.md:12".
    calls: list[FailedCall]  # Newest first.

    @property
    def sessions(self) -> list[Session]:
        return list(dict.fromkeys(call.session for call in self.calls))


def stale_lines(project: Project, since: datetime | None = None) -> list[Stale]:
    """Those that failed the most sessions come first. `since` limits the sessions, not the lines.

    A call counts for a line only in a file that its host loads, unless no such file has the name.
    """
    rows = StaleLine.objects.filter(file__project=project).select_related("file")
    lines = [*rows.defer("file__text", "file__line_marks").order_by("file__path", "number")]
    failed_on = cache(lambda gone: [*_failed_on(project, gone, since)])
    readers: dict[str, set[str]] = {}
    for line in lines:
        for gone in gone_from(line):
            readers.setdefault(gone.name, set()).update(line.file.hosts)
    found = []
    for line in lines:
        calls = {
            (call.session.pk, call.step): call
            for gone in gone_from(line)
            for call in failed_on(gone._replace(is_subject=False))
            if call.session.host in line.file.hosts or call.session.host not in readers[gone.name]
        }
        found.append(Stale(line, [*calls.values()]))
    return sorted(found, key=lambda each: -len(each.sessions))


def gone_from(line: StaleLine) -> list[Gone]:
    return [Gone(**each) for each in line.gone]


def _failed_on(project: Project, gone: Gone, since: datetime | None) -> Iterator[FailedCall]:
    if gone.thing == "version":
        return
    name = gone.path or re.sub(r"^(?:\.\./)+", "", gone.name).rstrip("/")
    events = Event.objects.filter(
        search.matching(f'"{name}"'),
        session__project=project,
        type="tool_call",
        data__output__iregex=_MISSING.pattern,
    )
    if since:
        events = events.filter(session__last_event_at__gte=since)
    newest = events.select_related("session").defer("session__engine_state", "reading", "search")
    for event in newest.order_by("-session__last_event_at", "-step")[:_NEWEST_CALLS]:
        call = parse_event(event.data)
        # Before it was removed, a call that missed it was bringing it in.
        is_late = (call.time or event.session.last_event_at) >= datetime.fromtimestamp(
            gone.since, UTC
        )
        if is_late and isinstance(call, ToolCall) and (error := _error_about(name, call)):
            action = describe(call.tool, call.args)
            label = one_line(f"{call.tool} {action.path}") if action.path else action.label
            yield FailedCall(event.session, event.step, label, error)


def _error_about(name: str, call: ToolCall) -> str:
    """The line that says that it is missing: by name, or as the only answer to a call for it."""
    named, lines = _whole(name), call.output.strip().splitlines()
    is_answer = len(lines) == 1 and named.search(describe(call.tool, call.args).path)
    if call.ok is not False and not is_answer and len(lines) > 3:
        return ""  # A file or a diff that merely holds such words.
    said = (line for line in lines if _MISSING.search(line) and (is_answer or named.search(line)))
    return one_line(next(said, ""), 200)


def _whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.@-]){re.escape(name)}(?![\w-]|[.:]\w*[A-Za-z])")


def patch_of(project: Project) -> str:
    """For `git apply`. What takes a person's judgement is left as it is."""
    lines = StaleLine.objects.filter(file__project=project).order_by("file__path", "number")
    files = project.instruction_files.in_bulk()
    return "".join(
        _patch(files[file], own) for file, own in groupby(lines, lambda line: line.file_id)
    )


def _patch(file: InstructionFile, stale: Iterable[StaleLine]) -> str:
    lines = prose.lines(file.text)
    mended = [*lines]
    for line in stale:
        text, following = (*lines[line.number - 1 : line.number + 1], "", "")[:2]
        mended[line.number - 1 : line.number] = [_mended(text, following, gone_from(line))]
    before, after = (StringIO("".join(each), newline="\n").readlines() for each in (lines, mended))
    # The tab lets a name hold spaces.
    diff = unified_diff(before, after, f"a/{file.path}\t", f"b/{file.path}\t")
    return "".join(
        each if each.endswith("\n") else f"{each}\n\\ No newline at end of file\n" for each in diff
    )


def _mended(text: str, following: str, gone: list[Gone]) -> str:
    """A name gives way to its successor, and an item about what has none goes."""
    goes_on = following.strip() and _indent(following) > _indent(text)
    if not goes_on and any(
        each.is_subject and not each.successor and each.name in text for each in gone
    ):
        return ""
    for each in gone:
        if each.successor and (each.thing != "version" or text.count(each.name) == 1):
            whole = re.compile(rf"(?<!\w/){_whole(each.name).pattern}")
            text = each.successor.join(whole.split(text))
    return text


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t│|├└─"))
