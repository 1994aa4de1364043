"""Whether a fact that the branch contradicts is about work that its writer has yet to push."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from memory.facts.checking.anchors import Anchor, AnchorKind
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import GitError
from memory.facts.checking.snapshot import Snapshot
from memory.facts.checking.verdicts import Result, Status, judge
from memory.facts.models import Fact
from memory.facts.repository import Repository
from memory.facts.repository.worktree import uncommitted
from memory.facts.verification.verifying import WRITE_SECONDS
from memory.text import words
from monitor.cleaning import parse_event
from monitor.engine.actions import describe
from monitor.engine.edits import Change
from monitor.engine.events import ToolCall
from monitor.models import Session

PATIENCE = timedelta(days=14)
_LATEST_CALLS = 500


def pending_mark(fact: Fact) -> None:
    """For a new fact, before its first verdict."""
    repository, deadline = Repository(fact.project), Deadline(WRITE_SECONDS)
    with suppress(GitError, OutOfTimeError, OSError):
        head = repository.snapshot(repository.head(deadline), deadline)
        if _awaits_work(fact, repository, head, deadline):
            fact.pending_until, fact.commit = timezone.now() + PATIENCE, ""
            fact.save(update_fields=["pending_until", "commit"])


def _awaits_work(fact: Fact, repository: Repository, head: Snapshot, deadline: Deadline) -> bool:
    claim = fact.claim
    verdict = judge(claim, head, deadline)
    if verdict.status != Status.REFUTED:
        return False
    session = fact.project.sessions.filter(key=fact.session_key).first()
    if session:
        if session.commit and repository.lacks(session.commit):
            return True
        edits = list(_edits(session))
        if all(
            any(_brings_about(edit, anchor) for edit in edits)
            for anchor, finding in zip(claim.anchors, verdict.findings, strict=True)
            if finding.result == Result.CONTRADICTED
        ):
            return True
    if repository.is_mirrored:
        return False
    work = uncommitted(repository.git, head, Path(session.cwd if session else ""), deadline)
    return judge(claim, work, deadline).status != Status.REFUTED


def _edits(session: Session) -> Iterator[Change]:
    calls = session.events.filter(type="tool_call").order_by("-seq").values_list("data", flat=True)
    for call in map(parse_event, calls[:_LATEST_CALLS]):
        if isinstance(call, ToolCall) and call.ok is not False and not call.is_cancelled:
            yield from describe(call.tool, call.args).edits


def _brings_about(edit: Change, anchor: Anchor) -> bool:
    is_file = anchor.kind == AnchorKind.FILE
    place = (anchor.value if is_file else anchor.scope).partition("*")[0].strip("/")
    if place and f"/{place}/" not in f"/{edit.path}/":
        return False
    if is_file:
        return edit.deletes == anchor.absent
    named = set(words(anchor.value.rpartition(".")[2] or anchor.value))
    is_written = named <= set(words(edit.after))
    if not anchor.absent:
        return is_written
    return not is_written and (edit.before is None or named <= set(words(edit.before)))
