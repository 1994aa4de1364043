"""Deleting a session keeps its lessons, and removes the text copied from its conversation."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from memory.lens.models import Change, Entry, Showing, Sighting
from memory.lens.rules.kinds import EntryKind
from memory.proposals.models import ProposalKind
from monitor.models import AuditEntry, Injection, Project, Session, Source
from monitor.sessions import signals


@receiver(signals.expiring)
def expired(project: Project, before: datetime, **_: Any) -> list[QuerySet[Any]]:
    # A session that goes on still has its lens before it, however long ago that was sent.
    going_on = project.sessions.filter(last_event_at__gte=before)
    showings = Showing.objects.filter(project=project, at__lt=before)
    return [
        Sighting.objects.filter(session__project=project, at__lt=before),
        showings.exclude(session_key__in=going_on.values("key")),
        Injection.objects.filter(
            source=Source.LENS, session__project=project, session__last_event_at__lt=before
        ),
    ]


@receiver(signals.session_merging)
def hand_over_sightings(session: Session, heir: Session, **_: Any) -> None:
    Sighting.objects.filter(session=session).update(session=heir)


@receiver(signals.sessions_deleting)
def forget_sessions(project: Project, sessions: QuerySet[Session], **_: Any) -> None:
    keys = list(sessions.values_list("key", flat=True))
    entries = Entry.objects.filter(project=project)
    Showing.objects.filter(project=project, session_key__in=keys).delete()
    # Decisions are sentences lifted from the agent's replies, and corrections from its prompts.
    entries.filter(session_key__in=keys, kind=EntryKind.DECISION).delete()
    changes = Change.objects.filter(entry__project=project, session_key__in=keys)
    # An accepted proposal copies what was said into an entry's evidence, history and audit entry.
    said = Sighting.objects.filter(session__in=sessions).values_list("example", flat=True)
    words = {*said, *changes.values_list("text", flat=True)} - {""}
    Change.objects.filter(entry__project=project, text__in=words).update(text="")
    entries.filter(latest_evidence__in=words).update(latest_evidence="")
    AuditEntry.objects.filter(project=project, detail__in=words).update(detail="")
    changes.update(session_key="", actor="a deleted session")
    entries.filter(session_key__in=keys).update(session_key="")
    for pk, critics in entries.filter(critics__overlap=keys).values_list("pk", "critics"):
        entries.filter(pk=pk).update(critics=sorted({"" if c in keys else c for c in critics}))
    # One that is deleted is proposed again, if the other sessions still bear it out.
    project.proposals.filter(kind=ProposalKind.LESSON, text__in=said).delete()
