"""Retracting, superseding and restoring."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.urls import reverse
from django.utils import timezone

from memory.changelog import Author
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.verdicts import Status
from memory.facts.history.changes import RetractedError, change_audit, change_record, changing
from memory.facts.models import Cause, Change, Fact, FactAction, FactSettings, RetractionRequest
from memory.facts.prose.wording import rewords
from memory.facts.reading.searching import nearest
from memory.facts.repository import Repository
from memory.facts.verification.verifying import VERIFIER, WRITE_SECONDS, facts_verify
from memory.text.cleaning import clean
from monitor.alerts import alert_raise
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import AlertKind, Project

WITHDRAWALS = (FactAction.RETRACTED, FactAction.SUPERSEDED)


def fact_retract(*, fact: Fact, reason: str, author: Author, evidence: str = "") -> Change:
    """Returns the receipt, which for an agent past its quota is only a request."""
    return _withdraw(fact, Cause.RETRACTED, reason, author, evidence=evidence)


def fact_supersede(*, fact: Fact, successor: Fact | None, reason: str, author: Author) -> Change:
    if successor == fact:
        raise CognetiError("A fact cannot supersede itself.")
    if successor and successor.retraction_id:
        raise ConflictError(f"Fact {successor.pk} is {successor.cause}, so it replaces nothing.")
    return _withdraw(fact, Cause.SUPERSEDED, reason, author, successor=successor)


def fact_restore(*, fact: Fact, reason: str, author: Author) -> None:
    with changing(fact.project):
        fact.refresh_from_db()
        if not fact.retraction_id:
            raise ConflictError(
                f"Fact {fact.pk} is not retracted. If the code refutes it, change its anchors."
            )
        restored = reinstate(fact, clean(reason, "reason"), author)
        change_audit("restored", fact, author, reason)
    facts_verify(fact.project, restored)
    fact.refresh_from_db()


def reinstate(fact: Fact, reason: str, author: Author) -> list[Fact]:
    """Restores the fact, and the dependents that were retracted only because of it."""
    restored = [fact]
    for each in restored:
        change_record(each, FactAction.RESTORED, author, reason=reason)
        each.status, each.cause, each.status_since = Status.ACTIVE, "", timezone.now()
        each.retraction = each.superseded_by = each.held_for = None
        each.findings, each.note, each.commit = [], "", ""
        each.save()
        fallen = each.dependents.filter(retraction__spread_from__isnull=False)
        restored += [
            f for f in fallen.exclude(depends_on__cause=Cause.RETRACTED) if f not in restored
        ]
    # What was held as a rewording of these is no longer suspect.
    Fact.objects.filter(held_for__in=restored).update(held_for=None)
    return restored


def carry_out(
    fact: Fact, cause: Cause, author: Author, successor: Fact | None = None, **receipt: Any
) -> Change:
    """Withdraws the fact with no regard to the quota."""
    dependents = dependents_of(fact) if cause == Cause.RETRACTED else []
    change = _mark(fact, cause, author, successor, **receipt)
    for dependent in dependents:
        reason = f"It depends on fact {fact.pk}, which was retracted: {change.reason}"
        _mark(
            dependent, cause, author, None, reason=reason, commit=change.commit, spread_from=change
        )
    if cause == Cause.RETRACTED:
        for other in nearest(fact.project.facts.servable(), fact.text):
            if rewords(other.text, fact.text):
                rewording_hold(other, fact, Author(VERIFIER))
    return change


def rewording_hold(fact: Fact, original: Fact, author: Author) -> None:
    fact.held_for = original
    fact.save(update_fields=["held_for"])
    reason = f"It is close to fact {original.pk}, which is retracted."
    change_record(fact, FactAction.HELD, author, reason=reason)
    review_alert(fact.project)


def dependents_of(fact: Fact) -> list[Fact]:
    found: dict[int, Fact] = {}
    latest: Sequence[Fact] = [fact]
    while latest:
        unretracted = Fact.objects.unretracted().exclude(pk__in=[fact.pk, *found])
        latest = list(unretracted.filter(depends_on__in=latest).distinct())
        found |= {each.pk: each for each in latest}
    return list(found.values())


def review_alert(project: Project) -> None:
    alert_raise(
        project=project,
        kind=AlertKind.ATTENTION,
        episode=f"facts review {timezone.now():%Y-%m-%d %H}",
        text="Changes to the facts wait for an operator's review.",
        path=reverse("facts:review", args=[project.pk]),
    )


def _withdraw(
    fact: Fact,
    cause: Cause,
    reason: str,
    author: Author,
    evidence: str = "",
    successor: Fact | None = None,
) -> Change:
    reason = clean(reason, "reason")
    given = [clean(evidence, "evidence")] if evidence.strip() else []
    commit = Repository(fact.project).viewpoint(Deadline(WRITE_SECONDS)).head
    with changing(fact.project):
        fact.refresh_from_db()
        if fact.retraction:
            raise RetractedError(fact.retraction)
        receipt = {
            "reason": reason,
            "evidence": given + list(map(str, fact.evidence)),
            "commit": commit,
        }
        if not _is_past_quota(fact, cause, author):
            change_audit(cause.value, fact, author, reason)
            return carry_out(fact, cause, author, successor, **receipt)
        if waiting := RetractionRequest.objects.filter(fact=fact).first():
            return waiting.change
        change = change_record(fact, FactAction.REQUESTED, author, **receipt)
        RetractionRequest.objects.create(
            fact=fact, change=change, supersedes=cause == Cause.SUPERSEDED, successor=successor
        )
        review_alert(fact.project)
        return change


def _is_past_quota(fact: Fact, cause: Cause, author: Author) -> bool:
    """Dependents count too, or one call could retract the whole memory."""
    if not author.is_agent:
        return False
    recent = Change.objects.filter(
        token=author.token, created_at__gt=timezone.now() - timedelta(hours=1)
    )
    falling = 1 + (len(dependents_of(fact)) if cause == Cause.RETRACTED else 0)
    used = recent.filter(action__in=WITHDRAWALS).count()
    return used + falling > FactSettings.of(fact.project).retraction_quota


def _mark(
    fact: Fact, cause: Cause, author: Author, successor: Fact | None, **receipt: Any
) -> Change:
    fact.retraction = change_record(fact, FactAction(cause.value), author, **receipt)
    fact.status, fact.cause, fact.status_since = Status.REFUTED, cause, timezone.now()
    fact.superseded_by = successor
    fact.save()
    RetractionRequest.objects.filter(fact=fact).delete()
    return fact.retraction
