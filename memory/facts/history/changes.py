"""The transaction around every write to facts, its log entry, and a retraction's receipt."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, Sum
from django.db.models.functions import Length
from django.utils import timezone
from pydantic import BaseModel

from memory.changelog import Author, lock
from memory.facts.checking.verdicts import Status
from memory.facts.history.recall import corrections_send
from memory.facts.models import Change, Fact, FactAction, Tally
from monitor import live
from monitor.accounts import audit
from monitor.engine.text import quote
from monitor.lib.errors import ConflictError
from monitor.models import Project
from monitor.outbox.footprint import CHARACTERS_PER_TOKEN

_writing = ContextVar("writing", default=False)


def change_record(fact: Fact, action: FactAction, author: Author, **fields: Any) -> Change:
    return fact.changes.create(action=action, token=author.token, **author.signature, **fields)


def change_audit(action: str, fact: Fact, author: Author, detail: str = "") -> None:
    if not author.is_agent:
        subject = f"fact {fact.pk}: {fact.text}"
        audit.record(author.actor, action, subject, project=fact.project, detail=detail)


@contextmanager
def changing(project: Project) -> Iterator[None]:
    """Locks the project's facts. On leaving, sends corrections to sessions and updates pages."""
    if _writing.get():
        with transaction.atomic():
            yield
        return
    outermost = _writing.set(True)
    try:
        with transaction.atomic():
            lock(project, "facts")
            yield
            _tally(project)
            corrections_send(project)
            live.changed(project.pk, "facts")
    finally:
        _writing.reset(outermost)


def _tally(project: Project) -> None:
    refuted = Q(status=Status.REFUTED)
    counts = project.facts.aggregate(
        verified=Count("pk", filter=Q(status=Status.VERIFIED)),
        active=Count("pk", filter=Q(status=Status.ACTIVE)),
        refuted=Count("pk", filter=refuted),
        saved_tokens=Sum(Length("text"), filter=refuted, default=0) / CHARACTERS_PER_TOKEN,
    )
    tallies = Tally.objects.filter(project=project)
    if tallies.order_by("-minute").values(*counts).first() != counts:
        minute = timezone.now().replace(second=0, microsecond=0)
        tallies.update_or_create(project=project, minute=minute, defaults=counts)


class Receipt(BaseModel):
    id: int  # The fact's.
    text: str
    status: str
    cause: str | None
    pending: bool  # Past the quota, the fact stands until an operator decides.
    who: str
    session: str | None
    when: datetime
    reason: str
    evidence: list[str]
    commit: str | None
    superseded_by: int | None
    spread_to: list[int]

    def __str__(self) -> str:
        if self.pending:
            return (
                f"Fact {self.id} still stands. This token is past its hourly quota, "
                "so the retraction waits for an operator."
            )
        text = f"Fact {self.id} was {self.cause} by {quote(self.who)}"
        text += f" at {self.when:%Y-%m-%d %H:%M} UTC"
        text += f", at commit {self.commit[:10]}" if self.commit else ""
        text += f". Reason: {quote(self.reason, 500)}."
        text += f" Evidence: {quote('; '.join(self.evidence), 500)}." if self.evidence else ""
        spread = ", ".join(map(str, self.spread_to[:50]))
        return f"{text} The facts that depend on it fell too: {spread}." if spread else text


class RetractedError(ConflictError):
    def __init__(self, retraction: Change) -> None:
        self.receipt = receipt_of(retraction)
        super().__init__(f"{self.receipt} Only an operator can restore it.")


def receipt_of(change: Change) -> Receipt:
    fact = change.fact
    spread = Change.objects.filter(spread_from=change).order_by("fact")
    return Receipt(
        id=fact.pk,
        text=fact.text,
        status=fact.status,
        cause=fact.cause or None,
        pending=change.action == FactAction.REQUESTED,
        who=change.actor,
        session=change.session_key or None,
        when=change.created_at,
        reason=change.reason,
        evidence=change.evidence,
        commit=change.commit or None,
        superseded_by=fact.superseded_by_id,
        spread_to=list(spread.values_list("fact", flat=True)),
    )
