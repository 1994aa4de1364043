"""Operators' actions: deciding reviews, undoing a token's changes, and changing settings."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, NamedTuple

import msgspec
from django.db.models import F
from django.utils import timezone

from memory.changelog import Author
from memory.facts.checking.verdicts import Claim
from memory.facts.editing.retracting import WITHDRAWALS, carry_out, fact_retract, reinstate
from memory.facts.editing.writing import claim_set
from memory.facts.history.changes import change_audit, change_record, changing
from memory.facts.models import Cause, Change, Fact, FactAction, FactSettings, RetractionRequest
from memory.facts.repository import viewpoints_forget
from memory.facts.verification.verifying import facts_verify
from memory.text.cleaning import clean
from monitor.accounts import audit
from monitor.lib.errors import ConflictError
from monitor.models import Project, Token

UNDO_HOURS = 24


class Undone(NamedTuple):
    restored: int
    removed: int
    reanchored: int
    declined: int

    def __str__(self) -> str:
        return (
            f"{self.restored} restored, {self.removed} added ones retracted, "
            f"{self.reanchored} given back their anchors, {self.declined} requests declined."
        )


def facts_retract(*, project: Project, ids: Collection[int], reason: str, author: Author) -> int:
    """Returns how many facts were newly retracted, dependents included."""
    reason = clean(reason, "reason")
    with changing(project):
        before = project.facts.unretracted().count()
        for fact_id in sorted(ids):
            for fact in project.facts.unretracted().filter(pk=fact_id):
                fact_retract(fact=fact, reason=reason, author=author)
        return before - project.facts.unretracted().count()


def fact_decide(*, fact: Fact, approve: bool, author: Author) -> None:
    """Decides a waiting retraction or, if there is none, a held rewording."""
    with changing(fact.project):
        fact.refresh_from_db()
        if request := RetractionRequest.objects.filter(fact=fact).first():
            _decide_request(request, approve, author)
        elif not fact.is_held:
            raise ConflictError(f"Nothing about fact {fact.pk} waits for review.")
        elif approve:
            fact.held_for = None
            fact.save(update_fields=["held_for"])
            change_record(fact, FactAction.ACCEPTED, author)
            change_audit("accepted", fact, author)
        else:
            reason = f"It rewords fact {fact.held_for_id}, which is retracted."
            fact_retract(fact=fact, reason=reason, author=author)
    fact.refresh_from_db()


def token_undo(*, token: Token, hours: float = UNDO_HOURS, author: Author) -> Undone:
    """Takes back what a token did lately, except where someone has built on it or overruled it."""
    project, since = token.project, timezone.now() - timedelta(hours=hours)
    recent = Change.objects.filter(token=token, created_at__gt=since).select_related("fact")
    reason = f"The recent changes of {token} were undone."
    with changing(project):
        requests = list(RetractionRequest.objects.filter(change__in=recent))
        for request in requests:
            _decide_request(request, False, author)
        # Facts that it both added and withdrew stay as they are.
        added = recent.filter(action=FactAction.ADDED).values("fact")
        in_force = recent.filter(action__in=WITHDRAWALS, fact__retraction=F("pk"), spread_from=None)
        touched = []
        for change in in_force.exclude(fact__in=added).order_by("-pk"):
            touched += reinstate(change.fact, reason, author)
        restored = len(touched)
        for change in recent.filter(action=FactAction.ANCHORED).order_by("-pk"):
            latest = change.fact.changes.filter(action=FactAction.ANCHORED).latest("pk")
            if latest == change:
                claim = msgspec.convert(change.earlier_claim, Claim)
                claim_set(fact=change.fact, claim=claim, author=author)
                touched.append(change.fact)
        witnessed = Change.objects.filter(
            action__in=[FactAction.REPEATED, FactAction.ACCEPTED, FactAction.RESTORED],
            fact__in=added,
        )
        own = project.facts.filter(pk__in=added).exclude(
            pk__in=witnessed.exclude(token=token).values("fact")
        )
        removed = facts_retract(
            project=project,
            ids=list(own.values_list("pk", flat=True)),
            reason=reason,
            author=author,
        )
        undone = Undone(restored, removed, len(touched) - restored, len(requests))
        audit.record(
            author.actor, "undid the changes of", token, project=project, detail=str(undone)
        )
    facts_verify(project, touched)
    return undone


def settings_update(*, project: Project, changes: dict[str, Any], author: Author) -> FactSettings:
    with changing(project):
        FactSettings.objects.get_or_create(project=project)
        chosen = FactSettings.objects.select_for_update().get(project=project)
        if changed := audit.apply_changes(chosen, changes):
            chosen.seen_at = None
            chosen.full_clean()
            chosen.save()
            audit.record(author.actor, "changed the fact settings", project=project, detail=changed)
    viewpoints_forget()
    return chosen


def _decide_request(request: RetractionRequest, approve: bool, author: Author) -> None:
    fact, asked = request.fact, request.change
    change_audit("approved the retraction of" if approve else "declined to retract", fact, author)
    if not approve:
        change_record(fact, FactAction.DECLINED, author)
        request.delete()
        return
    carry_out(
        fact,
        Cause.SUPERSEDED if request.supersedes else Cause.RETRACTED,
        Author(f"{asked.actor[:120]}, approved by {author}", asked.session_key),
        request.successor,
        reason=asked.reason,
        evidence=asked.evidence,
        commit=asked.commit,
    )
