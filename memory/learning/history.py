"""A project's stored sessions, cut down to what can be learnt from."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from msgspec.structs import replace

from memory.learning.jobs import jobs_of
from memory.lens.rules.corrections import Verdict, judge
from monitor.engine import causes
from monitor.engine import events as ev
from monitor.engine.actions import Action, ActionKind, describe
from monitor.engine.detectors import DETECTORS
from monitor.engine.results import Result, assess
from monitor.engine.subjects import Subjects
from monitor.engine.text import one_line, without_colour, without_own_text, without_preamble
from monitor.engine.workspace import Workspace
from monitor.models import Event, Origin, Project, Session

MOST_SESSIONS = 3000
_TYPED_LENGTH = 1000  # A longer prompt is a plan or a pasted log.
_FAILED_TEST = re.compile(r"^(?:(?:FAILED|ERROR) \S+ - |E +)")
_NEVER_RAN = re.compile(r"\s*(?:error|fatal): |.*command not found")
_ACTS = {name for name, detector in DETECTORS.items() if not detector.lasting}
_READ = ("tool_call", "prompt", "approval", "interrupt", "message")
_RAN = (ActionKind.RUN, ActionKind.WAIT)
_OPENING = 40
_decode = msgspec.json.Decoder(ev.Event, strict=False).decode


class Call(NamedTuple):
    step: int
    at: datetime
    event: ev.ToolCall  # With its output only if it failed.
    action: Action
    commands: str  # As rules see them. Empty in a scratch folder.
    jobs: tuple[str, ...]
    edited: list[str]  # Paths.
    failed: bool
    error: str  # The line that names the cause, if one does.
    is_forbidden: bool  # It broke a rule, weakened a test or the like.

    def __str__(self) -> str:
        what = f"{self.event.tool} {self.action.path}" if self.action.path else self.action.text
        return f"Step {self.step}: {one_line(what)}"


class Remark(NamedTuple):
    step: int
    text: str
    verdict: Verdict
    rejected: str  # The job or the tool that the person turned down with it.


@dataclass
class Story:
    key: str
    agent: str
    cwd: str
    calls: list[Call] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


class Finding(NamedTuple):
    """A proposal to be."""

    key: str
    title: str
    text: str
    note: str
    details: dict[str, Any]
    examples: dict[str, str]  # By session.


def stories_of(project: Project) -> list[Story]:
    """Oldest first."""
    sessions = project.sessions.all() if project.is_demo else _real(project)
    latest = sessions.only("key", "agent", "cwd", "parent_key", "started_at", "project")
    found = [*latest.order_by("-started_at")[:MOST_SESSIONS]]
    return [story_of(each, each.events.all()) for each in reversed(found)]


def _real(project: Project) -> QuerySet[Session]:
    return project.sessions.exclude(origin=Origin.DEMO)


def story_of(session: Session, events: QuerySet[Event]) -> Story:
    rows = events.filter(type__in=_READ).order_by("seq")
    texts = rows.values_list("step", Cast("data", TextField()), "reading__patterns")
    return _story(session, ((step, _decode(data), patterns) for step, data, patterns in texts))


def _story(session: Session, rows: Iterable[tuple[int, ev.Event, Any]]) -> Story:
    story, workspace = Story(session.key, session.agent, session.cwd), Workspace()
    workspace.enter(session.cwd, "")
    rejected, is_stopped, message = "", False, ""
    for step, event, patterns in rows:
        said = ""
        match event:
            case ev.ToolCall() if not (event.is_cancelled or event.is_running):
                faults = {pattern["detector"] for pattern in patterns or ()}
                story.calls.append(_call(step, event, session, workspace, faults))
                rejected, is_stopped, message = "", False, ""
            case ev.Message():
                message = event.text
            case ev.Interrupt():
                is_stopped = True
            case ev.Approval(status="denied"):
                rejected, is_stopped, said = _subject(event), True, event.text
            case ev.Prompt() if event.is_persons:
                said = without_preamble(without_own_text(event.text))
        if said and not session.parent_key:  # A subagent's prompts are written by its parent.
            if len(said) <= _TYPED_LENGTH:
                verdict = judge(said, after_stop=is_stopped, reply=message)
                story.remarks.append(Remark(step, said, verdict, rejected))
            rejected, is_stopped, message = "", False, ""
    return story


def _call(
    step: int, event: ev.ToolCall, session: Session, workspace: Workspace, faults: set[str]
) -> Call:
    action = describe(event.tool, event.args)
    # Most output is of files that were read or changed, and only its opening can tell of a failure.
    is_opening_enough = action.kind not in _RAN and event.ok is not False
    opening = replace(event, output=event.output[:_OPENING]) if is_opening_enough else event
    if (result := assess(opening, action)).failed and is_opening_enough:
        result = assess(event, action)
    error = error_of(event, action, result)
    is_aside = not action.commands or workspace.runs_in_scratch(action)
    return Call(
        step=step,
        at=event.time or session.started_at,
        event=replace(event, args=None, output=event.output if result.failed or error else ""),
        action=action,
        commands="" if is_aside else Subjects(workspace, action).command,
        jobs=() if is_aside else jobs_of(action),
        edited=[
            e.path for e in action.edits if not (result.failed or workspace.is_scratch(e.path))
        ],
        failed=result.failed,
        error=error,
        is_forbidden=not _ACTS.isdisjoint(faults),
    )


def error_of(event: ev.ToolCall, action: Action, result: Result) -> str:
    """The line that names a cause, also where a pipe hid the failure."""
    error, identity = result.error, result.error_identity
    is_piped = not result.failed and action.kind in _RAN and "|" in action.text
    if is_piped and (result.alarm or _NEVER_RAN.match(event.output)):
        error, identity = causes.name_error(without_colour(event.output), action, "")
    return _FAILED_TEST.sub("", error) if identity else ""


def _subject(denial: ev.Approval) -> str:
    """Turning down an edit or a plan is about its content, which never comes again."""
    action = describe(denial.tool, denial.args)
    if action.commands:
        return next(reversed(jobs_of(action)), "")
    return denial.tool if action.kind is ActionKind.RUN else ""


def jobs_counted(stories: list[Story]) -> Counter[str]:
    """In how many sessions each went well."""
    return Counter(
        job
        for story in stories
        for job in dict.fromkeys(j for call in story.calls if not call.failed for j in call.jobs)
    )
