"""Background work that keeps the mirror, outlines and verdicts current with a repository."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import GitError
from memory.facts.code.formats import MANIFESTS, SOURCES, format_of
from memory.facts.models import Checkout, FactSettings
from memory.facts.repository import Repository
from memory.facts.verification import verifying
from monitor import live
from monitor.models import Project

FETCH_SECONDS = 1800  # The first fetch of a large repository is one step.
FOLLOW_SECONDS = 90  # The next run goes on from where this one stops.
_FETCH_LOCK, _FOLLOW_LOCK = 0x66657463, 0x666F6C6C
_BRANCHES = 20
_BRANCH_SECONDS = 3600
_NOTED_EVERY = timedelta(seconds=10)


def mirror_fetch(project: Project, *, wait: bool = False, seconds: float = FETCH_SECONDS) -> None:
    repository = Repository(project)
    with alone(_FETCH_LOCK, project, wait) as ours:
        if ours and repository.is_mirrored:
            try:
                repository.fetch(Deadline(seconds))
            except (GitError, OutOfTimeError) as error:
                why = str(error) or "it did not answer in time"
                _note(project, error=f"The repository cannot be fetched: {why}")


def repository_follow(
    project: Project, *, wait: bool = False, seconds: float = FOLLOW_SECONDS
) -> None:
    repository, deadline = Repository(project), Deadline(seconds)
    with alone(_FOLLOW_LOCK, project, wait) as ours, suppress(OutOfTimeError):
        try:
            if ours:
                _follow(repository, deadline)
        except GitError as error:
            # A failed fetch has said more exactly what is wrong with a mirror.
            if not (repository.is_mirrored and FactSettings.of(project).error):
                _note(project, error=str(error))


def _follow(repository: Repository, deadline: Deadline) -> None:
    project, head = repository.project, repository.head(deadline)
    is_new = _note(project, head=head)
    if project.facts.unretracted().exclude(commit=head).exists():
        verifying.branch_verify(project, repository.snapshot(head, deadline), deadline)
    checkouts = Checkout.objects.filter(project=project)
    # An agent that has just committed on its own branch is about to read from there.
    tips = set(repository.git.tips(_BRANCHES, time.time() - _BRANCH_SECONDS, deadline)) - {head}
    for commit in tips and tips - set(checkouts.values_list("commit", flat=True)):
        checkouts.get_or_create(project=project, commit=commit)
    while checkout := checkouts.filter(is_due=True).order_by("-asked_at").first():
        with suppress(GitError):  # A commit that was rebased away may be gone.
            snapshot = repository.snapshot(checkout.commit, deadline)
            verifying.checkout_verify(checkout, snapshot, deadline)
        checkouts.filter(pk=checkout.pk, asked_at=checkout.asked_at).update(is_due=False)
        verifying.checkouts_prune(project)
    if is_new:
        snapshot = repository.snapshot(head, deadline)
        parsed = SOURCES | MANIFESTS
        snapshot.files([path for path in snapshot.entries if format_of(path) in parsed], deadline)


def _note(project: Project, *, head: str = "", error: str = "") -> bool:
    """Stores the branch's head or the error, and returns whether either has changed."""
    known, now = FactSettings.of(project), timezone.now()
    has_changed = (known.head, known.error) != (head, error)
    if has_changed or not known.seen_at or now - known.seen_at > _NOTED_EVERY:
        seen = {"head": head, "error": error, "seen_at": now}
        FactSettings.objects.update_or_create(project=project, defaults=seen)
    if has_changed:
        live.changed(project.pk, "facts")
    return has_changed


@contextmanager
def alone(lock: int, project: Project, wait: bool) -> Iterator[bool]:
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s::int)", [lock, project.pk])
        ours = wait or cursor.fetchone()[0]
        try:
            yield ours
        finally:
            if ours:
                cursor.execute("SELECT pg_advisory_unlock(%s, %s::int)", [lock, project.pk])
