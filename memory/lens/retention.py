"""Lessons outlive the sessions that taught them. What the lens overheard does not."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from memory.lens.models import Action, Change, Entry, Proposal, Showing, Sighting
from memory.lens.rules.kinds import Kind
from monitor.models import Injection, Project, Session, Source
from monitor.operations import signals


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


@receiver(signals.sessions_deleting)
def forget_sessions(project: Project, sessions: QuerySet[Session], **_: Any) -> None:
    keys = list(sessions.values_list("key", flat=True))
    entries = Entry.objects.filter(project=project)
    Showing.objects.filter(project=project, session_key__in=keys).delete()
    # Decisions are sentences lifted from the agent's replies, and corrections from its prompts.
    entries.filter(session_key__in=keys, kind=Kind.DECISION).delete()
    changes = Change.objects.filter(entry__project=project, session_key__in=keys)
    changes.filter(Q(action=Action.CORRECTED) | Q(entry__kind=Kind.DECISION)).update(text="")
    changes.update(session_key="", author="a deleted session")
    entries.filter(session_key__in=keys).update(session_key="")
    for pk, critics in entries.filter(critics__overlap=keys).values_list("pk", "critics"):
        entries.filter(pk=pk).update(critics=sorted({"" if c in keys else c for c in critics}))
    _forget_proposals(project, sessions, keys)


def _forget_proposals(project: Project, sessions: QuerySet[Session], keys: list[str]) -> None:
    """One that is deleted is proposed again, if the other sessions still bear it out."""
    proposals = Proposal.objects.filter(project=project)
    proposals.filter(
        text__in=Sighting.objects.filter(session__in=sessions).values("example")
    ).delete()
    for proposal in proposals:
        examples = [each for each in proposal.examples if each[0] not in keys]
        if not examples and proposal.status == Proposal.Status.PENDING:
            proposal.delete()
        elif examples != proposal.examples:
            proposals.filter(pk=proposal.pk).update(examples=examples)
