"""Runs one request's events through the product, in one transaction, and builds the reply."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from django.db import transaction
from django.utils import timezone

from memory.facts import handlers as facts
from memory.lens import handlers as lens
from memory.skills import handlers as skills
from monitor import outbox
from monitor.alerts import degraded
from monitor.batches import in_turn
from monitor.cleaning import CleanEvent, clean_event
from monitor.costs import budgets
from monitor.errors import CognetiError
from monitor.evidence import handlers as evidence
from monitor.handlers import handlers_run
from monitor.ingest import events_ingest
from monitor.models import Injection, Origin, Project
from monitor.protocol import handlers as protocol

HANDLERS = [
    evidence.HANDLER,
    degraded.HANDLER,
    budgets.HANDLER,
    *protocol.HANDLERS,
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
    deliver: bool = True,
    ack: Collection[int] | None = None,
    origin: Origin = Origin.LIVE,
) -> Reply:
    with in_turn(events):
        cleaned, rejected = _clean(events)
    inject: list[Injection] = []
    with transaction.atomic():
        ingested = events_ingest(project=project, events=cleaned, origin=origin)
        if ack:
            outbox.injections_acknowledge(project=project, ids=ack)
        handled = sum(handlers_run(HANDLERS, update) for update in ingested.updates)
        if deliver and (handled or not all(each.outbox_is_empty for each in ingested.updates)):
            inject = outbox.injections_claim(
                sessions=[update.session for update in ingested.updates],
                batch=_batch_name(cleaned) if ack is None else "",
                is_retry=all(clean.event.id for clean in cleaned) and not ingested.accepted,
            )
    return Reply(ingested.accepted, ingested.duplicates, rejected, inject)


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
