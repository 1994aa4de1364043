"""Removes what is older than a project keeps. Summaries, reflections, costs and memories stay."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from monitor import live
from monitor.cleaning import parse_event
from monitor.evidence.settling import firings_settle
from monitor.models import (
    Delivery,
    Event,
    Injection,
    Project,
    PrunedEvent,
    Reflection,
    Session,
    Source,
)
from monitor.protocol.models import Tracker
from monitor.sessions.signals import expiring

BATCH = 500  # Rows in one transaction, which is the longest that a hook can wait for.


def project_prune(project: Project) -> Iterator[int]:
    """Yields each batch's count of rows once it is committed. The caller may stop at any one."""
    if not project.retention_days:
        return
    before = timezone.now() - timedelta(days=project.retention_days)
    with_events = Exists(Event.objects.filter(session=OuterRef("pk")))
    old = project.sessions.filter(with_events, started_at__lt=before).order_by("last_event_at")
    for session_id in old.values_list("pk", flat=True):
        # What followed each reflection is judged from the events, so that comes first.
        firings_settle(Reflection.objects.filter(session=session_id))
        while removed := _events_prune(session_id, before):
            yield removed
    others: list[tuple[Any, Any]] = expiring.send(Project, project=project, before=before)
    for rows in [*_expired(project, before), *(rows for _, found in others for rows in found)]:
        while ids := list(rows.values_list("pk", flat=True)[:BATCH]):
            yield rows.filter(pk__in=ids).delete()[0]


@transaction.atomic
def _events_prune(session_id: int, before: datetime) -> int:
    """Takes from the start, so that what is left has no gaps."""
    session = Session.objects.select_for_update(no_key=True).filter(pk=session_id).first()
    if not session:
        return 0
    oldest = session.events.order_by("seq")[:BATCH]
    if session.last_event_at < before:
        expired = list(oldest.values_list("seq", flat=True))
    else:
        times = ((seq, parse_event(data).time) for seq, data in oldest.values_list("seq", "data"))
        timed = ((seq, time) for seq, time in times if time)
        expired = [seq for seq, _ in takewhile(lambda each: each[1] < before, timed)]
    if not expired:
        return 0
    session.pruned_at = max(before, session.pruned_at or before)
    session.save(update_fields=["pruned_at"])
    live.sessions_changed(session.project_id, [session.pk])
    events = session.events.filter(seq__lte=expired[-1])
    timeless = events.exclude(data__has_key="time").values_list("key", flat=True)
    ids = [PrunedEvent(session=session, key=key) for key in timeless]
    PrunedEvent.objects.bulk_create(ids, ignore_conflicts=True)
    return events.delete()[0]


def _expired(project: Project, before: datetime) -> list[QuerySet[Any]]:
    copies = Injection.objects.filter(
        source=Source.PROTOCOL, session__project=project, created_at__lt=before
    )
    return [
        # The latest copy of the protocol tells whether its agent has it.
        copies.exclude(Exists(Tracker.objects.filter(carrier=OuterRef("pk")))),
        Delivery.objects.filter(alert__project=project, alert__created_at__lt=before),
        # An alert's row is also what keeps a lasting condition from alerting again.
        project.alerts.filter(created_at__lt=before, session__last_event_at__lt=before),
    ]
