"""A project's stored sessions, cut down to what can be learnt from."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet
from msgspec.structs import replace

from memory.lens.rules.corrections import Verdict, judge
from monitor.cleaning import parse_event
from monitor.engine import events as ev
from monitor.engine.actions import Action, ActionKind, describe, only_reads
from monitor.engine.detectors import DETECTORS
from monitor.engine.results import assess
from monitor.engine.shell import Command
from monitor.engine.subjects import Subjects
from monitor.engine.text import one_line, without_own_text, without_preamble
from monitor.engine.workspace import Workspace
from monitor.models import Event, Origin, Project, Session

MOST_SESSIONS = 3000
_TYPED_LENGTH = 1000  # A longer prompt is a plan or a pasted log.
_NAME = re.compile(r"[a-z][\w:-]*")
_TAKE_A_NAME = frozenset({"run", "exec", "run-script", "task", "pr", "compose", "mod", "-m"})
_ACTS = {name for name, detector in DETECTORS.items() if not detector.lasting}
_READ = ("tool_call", "prompt", "approval", "interrupt", "message")


class Call(NamedTuple):
    step: int
    at: datetime
    event: ev.ToolCall  # With its output only if it failed.
    action: Action
    commands: str  # As rules see them. Empty in a scratch folder.
    edited: bool
    failed: bool
    error: str  # The line that names the cause, if one does.
    is_forbidden: bool  # It broke a rule, weakened a test or the like.

    @property
    def jobs(self) -> list[str]:
        return jobs_of(self.action) if self.commands else []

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
    story, workspace = Story(session.key, session.agent, session.cwd), Workspace()
    workspace.enter(session.cwd, "")
    rows = events.filter(type__in=_READ).order_by("seq")
    rejected, is_stopped, message = "", False, ""
    for step, data, patterns in rows.values_list("step", "data", "reading__patterns"):
        said = ""
        match event := parse_event(data):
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
    result = assess(event, action)
    is_aside = not action.commands or workspace.runs_in_scratch(action)
    return Call(
        step=step,
        at=event.time or session.started_at,
        event=replace(event, args=None, output=event.output if result.failed else ""),
        action=action,
        commands="" if is_aside else Subjects(workspace, action).command,
        edited=not result.failed and any(not workspace.is_scratch(e.path) for e in action.edits),
        failed=result.failed,
        error=result.error if result.error_identity else "",
        is_forbidden=not _ACTS.isdisjoint(faults),
    )


def _subject(denial: ev.Approval) -> str:
    """Turning down an edit or a plan is about its content, which never comes again."""
    action = describe(denial.tool, denial.args)
    if action.commands:
        return next(reversed(jobs_of(action)), "")
    return denial.tool if action.kind is ActionKind.RUN else ""


def jobs_of(action: Action) -> list[str]:
    return [job_of(each) for each in action.commands if not only_reads(each)]


def job_of(command: Command) -> str:
    """What it does, without what it does it to: `git push`, `npm run lint`."""
    args = (git.program,) if (git := command.git()) else command.args
    return " ".join([command.program, *_names(args)])


def _names(args: tuple[str, ...]) -> Iterator[str]:
    for arg in args[:3]:
        if arg != "-m" and not _NAME.fullmatch(arg):
            return
        yield arg
        if arg not in _TAKE_A_NAME:
            return


def jobs_counted(stories: list[Story]) -> Counter[str]:
    """In how many sessions each went well."""
    return Counter(
        job
        for story in stories
        for job in dict.fromkeys(j for call in story.calls if not call.failed for j in call.jobs)
    )
