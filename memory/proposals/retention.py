from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from memory.proposals.models import ProposalKind, ProposalStatus
from monitor.models import Project, Session
from monitor.sessions import signals


@receiver(signals.sessions_deleting)
def forget_sessions(project: Project, sessions: QuerySet[Session], **_: Any) -> None:
    """What was learnt from these sessions alone is no longer proposed. An entry outlives them."""
    keys = set(sessions.values_list("key", flat=True))
    for proposal in project.proposals.exclude(examples=[]):
        examples = [each for each in proposal.examples if each[0] not in keys]
        is_learnt = proposal.kind != ProposalKind.ENTRY
        if is_learnt and not examples and proposal.status == ProposalStatus.PENDING:
            proposal.delete()
        elif examples != proposal.examples:
            project.proposals.filter(pk=proposal.pk).update(examples=examples)
