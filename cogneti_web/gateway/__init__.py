"""Runs one request's events through the product, in one transaction, and builds the reply."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from django.db import transaction
from django.utils import timezone

from memory.facts import handlers as facts
from memory.learning import telling
from memory.lens import handlers as lens
from memory.skills import handlers as skills
from monitor import outbox
from monitor.cleaning import CleanEvent, clean_event
from monitor.evidence import handlers as evidence
from monitor.ingest import alerting, budgets, events_ingest, peers
from monitor.ingest.batches import in_turn
from monitor.ingest.handlers import handlers_run
from monitor.lib.errors import CognetiError
from monitor.models import Injection, Origin, Project, Session, Token, TokenRole
from monitor.protocol import reminders, turns

HANDLERS = [
    evidence.HANDLER,
    *alerting.HANDLERS,
    budgets.HANDLER,
    *peers.HANDLERS,
    turns.HANDLER,
    reminders.HANDLER,
    telling.HANDLER,
    *facts.HANDLERS,
    *lens.HANDLERS,
    *skills.HANDLERS,
]


@dataclass
class Rejection:
    index: int
    error: str


@dataclass
class Reply:
    accepted: int
    duplicates: int
    rejected: list[Rejection]
    inject: list[Injection]


def receive(
    *,
    project: Project,
    events: Sequence[Any],
    sender: Token | None = None,
    deliver: bool = True,
    ack: Collection[int] | None = None,
    origin: Origin = Origin.LIVE,
) -> Reply:
    with in_turn(events):
        cleaned, rejected = _clean(events)
    inject: list[Injection] = []
    with transaction.atomic():
        ingested = events_ingest(project=project, events=cleaned, origin=origin)
        own = [each.session for each in ingested.updates if _speaks_for(sender, each.session)]
        if ack:
            outbox.injections_acknowledge(project=project, ids=ack, sender=sender)
        handled = sum(handlers_run(HANDLERS, update) for update in ingested.updates)
        if deliver and (handled or not all(each.outbox_is_empty for each in ingested.updates)):
            inject = outbox.injections_claim(
                sessions=own,
                batch=_batch_name(cleaned) if ack is None else "",
                is_retry=all(clean.event.id for clean in cleaned) and not ingested.accepted,
            )
    return Reply(ingested.accepted, ingested.duplicates, rejected, inject)


def _speaks_for(token: Token | None, session: Session) -> bool:
    """A session belongs to the first token that reports it, until that is replaced or revoked."""
    if not token or token.pk == session.sender_id:
        return True
    owner = session.sender
    if owner and not (owner.revoked_at or token.predecessors.contains(owner)):
        return token.role == TokenRole.OPERATOR
    session.sender = token
    session.save(update_fields=["sender"])
    return True


def _clean(events: Sequence[Any]) -> tuple[list[CleanEvent], list[Rejection]]:
    cleaned, rejected, now = [], [], timezone.now()
    for index, raw in enumerate(events):
        try:
            cleaned.append(clean_event(raw, default_time=now))
        except CognetiError as error:
            rejected.append(Rejection(index, str(error)))
    return cleaned, rejected


def _batch_name(events: list[CleanEvent]) -> str:
    ids = [(clean.event.session, clean.event.id) for clean in events]
    return blake2b(repr(ids).encode(), digest_size=16).hexdigest()
