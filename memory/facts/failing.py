"""Tells a session that a test which fails for it was failing on its commit before any edit."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from django.db.models import Exists, OuterRef, Q, QuerySet

from monitor import outbox
from monitor.cleaning import parse_event
from monitor.engine import coverage, testing
from monitor.engine import events as ev
from monitor.engine.actions import describe
from monitor.engine.results import assess
from monitor.engine.shell import Command
from monitor.engine.text import framed, quote, without_colour
from monitor.engine.workspace import Workspace
from monitor.ingest import SessionUpdate
from monitor.lib.folding import fold
from monitor.lib.wording import counted
from monitor.models import Event, Session, Source

_TOPIC = "failing"
_MOST_TESTS = 8
_MOST_SESSIONS = 10
_CHANGING_GIT = frozenset(
    "am apply checkout cherry-pick merge pull rebase reset restore revert stash switch".split()
)


def tests_failing(update: SessionUpdate) -> list[str]:
    session = update.session
    if not session.commit or not session.can_be_told or session.has_ended:
        return []
    failed = (each.call for each in update.scored if each.call and each.call.result.failed)
    return [name for call in failed for name in _failed_in(call.event)]


def failures_known_send(update: SessionUpdate) -> None:
    session = update.session
    earlier = session.injections.filter(source=Source.FACT, topic__startswith=_TOPIC)
    told = "".join(earlier.values_list("text", flat=True))
    names = [name for name in dict.fromkeys(tests_failing(update)) if quote(name) not in told]
    if not (seen := _seen_before_edits(session, names[:_MOST_TESTS])):
        return
    lines = [
        f"These were already failing on commit {quote(session.commit[:10])}, before any edit:",
        *(f"- {quote(name)}, in {counted(seen[name], 'other session')}" for name in sorted(seen)),
        "You need not stash your work to find that out.",
    ]
    outbox.injection_create(
        session=session,
        source=Source.FACT,
        text=framed("\n".join(lines)),
        topic=f"{_TOPIC} {session.steps}",
        lifetime=outbox.LIFETIMES[Source.REFLECTION],
    )


def _failed_in(call: ev.ToolCall) -> list[str]:
    """A log that is merely read, or fetched from CI, shows nothing about the work tree."""
    if call.is_cancelled or not (names := coverage.failing_cases(without_colour(call.output))):
        return []
    action = describe(call.tool, call.args)
    runs = testing.trials(action) or testing.is_test_tool(call.tool)
    return names if runs and assess(call, action).failed else []


def _seen_before_edits(session: Session, names: list[str]) -> Counter[str]:
    """In how many other sessions each test failed on the untouched commit."""
    if not names:
        return Counter()
    commit, events = session.commit, Event.objects.filter(session=OuterRef("pk"))
    on_commit = Exists(events.filter(type="session_start", data__commit=commit))
    naming = Q(*(("search__contains", fold(name)) for name in names), _connector=Q.OR)
    failed = Event.objects.filter(naming, type="tool_call").exclude(search="").values("session")
    sessions = session.project.sessions.defer("engine_state").order_by("-pk")
    first_change = cache(lambda other: _first_change(other, commit))
    seen: Counter[str] = Counter()
    for witness in sessions.filter(on_commit, pk__in=failed).exclude(pk=session.pk)[
        :_MOST_SESSIONS
    ]:
        failures = [*_failures_before_edits(witness, commit)]
        # Its subagents, and other sessions in its folder, edit the same files.
        beside = Q(on_commit, machine=witness.machine, cwd=witness.cwd) & ~Q(cwd="")
        sharers = sessions.filter(beside | Q(parent_key=witness.key) | Q(key=witness.parent_key))
        changes = [*filter(None, map(first_change, sharers))] if failures else []
        seen.update(
            {name for name, time in failures if name in names and all(time < t for t in changes)}
        )
    return seen


def _failures_before_edits(session: Session, commit: str) -> Iterator[tuple[str, datetime]]:
    for call, at in _calls(session):
        if _changes_files(call, session):
            return
        if at == commit and call.time:
            yield from ((name, call.time) for name in _failed_in(call))


def _first_change(session: Session, commit: str) -> datetime | None:
    calls = (call for call, at in _calls(session) if at in (commit, ""))
    return next((call.time for call in calls if _changes_files(call, session)), None)


def _calls(session: Session) -> Iterator[tuple[ev.ToolCall, str]]:
    """Each with the commit that the session had last reported."""
    rows: QuerySet[Event] = session.events.filter(type__in=["session_start", "tool_call"])
    commit = ""
    for data in rows.order_by("seq").values_list("data", flat=True).iterator(chunk_size=50):
        if isinstance(event := parse_event(data), ev.ToolCall):
            yield event, commit
        elif isinstance(event, ev.SessionStart):
            commit = event.commit or commit


def _changes_files(call: ev.ToolCall, session: Session) -> bool:
    action, workspace = describe(call.tool, call.args), Workspace()
    workspace.enter(session.cwd, "")
    edits = any(not workspace.is_scratch(edit.path) for edit in action.edits)
    return not call.is_cancelled and (edits or any(map(_moves_work_tree, action.commands)))


def _moves_work_tree(command: Command) -> bool:
    if not (git := command.git()):
        return command.args[:2] == ("pr", "checkout")
    only_branches = len(git.operands) == 1 and (git.has_flag("b") or git.has_flag("c"))
    return git.program in _CHANGING_GIT and not only_branches and git.args[:1] != ("list",)
