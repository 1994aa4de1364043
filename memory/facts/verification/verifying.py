"""Judges facts at a commit, and stores the verdicts."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import GitError
from memory.facts.checking.snapshot import Snapshot
from memory.facts.checking.verdicts import Status, Verdict, judge
from memory.facts.history.changes import changing
from memory.facts.models import Cause, Change, Checkout, CheckoutVerdict, Fact, FactAction
from memory.facts.models.facts import FactQuerySet
from memory.facts.repository import Repository
from monitor.models import Project

# A writer waits this long for its verdict, which matters only while a repository is new.
WRITE_SECONDS = 10
VERIFIER = "Cogneti"
PENDING = "Pending: it is about work that has not reached the project's branch."
_BATCH = 500
_KEPT_CHECKOUTS = 60
_KEPT_FOR = timedelta(days=2)
_ACTIONS = {
    Status.VERIFIED: FactAction.VERIFIED,
    Status.REFUTED: FactAction.REFUTED,
    Status.ACTIVE: FactAction.UNDECIDED,
}


def facts_verify(project: Project, facts: Sequence[Fact], seconds: float = WRITE_SECONDS) -> str:
    """Verifies facts at the branch's head, and returns it. A worker does what time leaves over."""
    deadline, repository, head = Deadline(seconds), Repository(project), ""
    with suppress(GitError, OutOfTimeError):
        head = repository.head(deadline)
        if due := [fact for fact in facts if fact.commit != head and not fact.retraction_id]:
            _verify(project, due, repository.snapshot(head, deadline), deadline)
    return head


def branch_verify(project: Project, snapshot: Snapshot, deadline: Deadline) -> None:
    due = _claims(project.pk).exclude(commit=snapshot.commit)
    _verify(project, list(due.order_by("-pk")), snapshot, deadline)


def checkout_verify(checkout: Checkout, snapshot: Snapshot, deadline: Deadline) -> None:
    done = set(checkout.verdicts.values_list("fact", "revision"))
    due = [fact for fact in _claims(checkout.project_id) if (fact.pk, fact.revision) not in done]
    for start in range(0, len(due), _BATCH):
        rows = [
            CheckoutVerdict(
                checkout=checkout,
                fact=fact,
                revision=fact.revision,
                **msgspec.to_builtins(judge(fact.claim, snapshot, deadline)._asdict()),
            )
            for fact in due[start : start + _BATCH]
        ]
        CheckoutVerdict.objects.bulk_create(rows, ignore_conflicts=True)
        for fact in (row.fact for row in rows if row.status == Status.VERIFIED):
            if not fact.claim.proven:
                fact.claim = msgspec.structs.replace(fact.claim, proven=True)
                unchanged = Fact.objects.filter(pk=fact.pk, revision=fact.revision)
                unchanged.update(stored_claim=fact.stored_claim)


def pending_expire() -> None:
    """Work that never arrived no longer shields its facts, and a worker judges them again."""
    Fact.objects.filter(pending_until__lt=timezone.now()).update(pending_until=None, commit="")


@transaction.atomic
def checkouts_prune(project: Project) -> None:
    checkouts = Checkout.objects.filter(project=project)
    kept = checkouts.filter(asked_at__gt=timezone.now() - _KEPT_FOR).order_by("-asked_at")
    checkouts.exclude(pk__in=kept[:_KEPT_CHECKOUTS]).delete()


def _claims(project_id: int) -> FactQuerySet:
    # Not through `project.facts`, which would load each row's deferred project by itself.
    return Fact.objects.filter(project=project_id).unretracted().only("stored_claim", "revision")


def _verify(project: Project, facts: list[Fact], snapshot: Snapshot, deadline: Deadline) -> None:
    for start in range(0, len(facts), _BATCH):
        verdicts = {
            (fact.pk, fact.revision): judge(fact.claim, snapshot, deadline)
            for fact in facts[start : start + _BATCH]
        }
        with changing(project):
            # A verdict that took long must not overwrite one for a later commit.
            if Repository(project).head(deadline) != snapshot.commit:
                raise OutOfTimeError
            _store(project, verdicts, snapshot.commit)


def _store(project: Project, verdicts: dict[tuple[int, int], Verdict], commit: str) -> None:
    current = project.facts.unretracted().filter(pk__in=[pk for pk, _ in verdicts])
    fields = [
        "status",
        "cause",
        "findings",
        "note",
        "status_since",
        "stored_claim",
        "pending_until",
    ]
    judged, altered, changes = [], [], []
    for fact in current:
        if not (verdict := verdicts.get((fact.pk, fact.revision))):
            continue
        judged.append(fact.pk)
        before = [getattr(fact, name) for name in fields]
        if verdict.status != Status.REFUTED:
            fact.pending_until = None
        elif fact.pending_until:
            verdict = Verdict(Status.ACTIVE, verdict.findings, PENDING)
        if verdict.status == Status.VERIFIED:
            fact.claim = msgspec.structs.replace(fact.claim, proven=True)
        findings = msgspec.to_builtins(verdict.findings)
        if fact.status != verdict.status:
            fact.status_since = timezone.now()
            changes.append(
                Change(
                    fact=fact,
                    action=_ACTIONS[verdict.status],
                    actor=VERIFIER,
                    reason=verdict.note,
                    evidence=[str(each) for each in verdict.findings],
                    commit=commit,
                )
            )
        fact.status, fact.findings, fact.note = verdict.status, findings, verdict.note
        fact.cause = Cause.CODE if verdict.status == Status.REFUTED else ""
        if before != [getattr(fact, name) for name in fields]:
            altered.append(fact)
    # An upsert, as bulk_update builds a CASE for each row and field, which is many times slower.
    Fact.objects.bulk_create(
        altered, update_conflicts=True, unique_fields=["pk"], update_fields=fields
    )
    Fact.objects.filter(pk__in=judged).update(commit=commit)
    Change.objects.bulk_create(changes)
