"""Making and deciding proposals. Each app registers its kinds in its `proposals` module."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import transaction

from memory.changelog import Author, lock
from memory.proposals.models import Proposal, ProposalKind, ProposalQuerySet, ProposalStatus
from memory.text.cleaning import clean
from monitor import live
from monitor.accounts import audit
from monitor.lib.errors import ConflictError
from monitor.models import Project

TOPIC = "proposals"


class Handling(NamedTuple):
    memory: str  # The lock that its proposals are made and decided under.
    # The proposal's `text` is by then the operator's wording. It may set `path`.
    accept: Callable[[Proposal, Author], None]
    dismiss: Callable[[Proposal, Author], None] | None = None


_handlings: dict[str, Handling] = {}


def register(kind: ProposalKind, handling: Handling) -> None:
    _handlings[kind] = handling


def proposal_make(*, project: Project, kind: ProposalKind, key: str, **fields: Any) -> None:
    """Brings an open proposal with this key up to date. One that was decided stays so."""
    proposal, is_new = project.proposals.get_or_create(kind=kind, key=key, defaults=fields)
    if is_new or project.proposals.pending().filter(pk=proposal.pk).update(**fields):
        live.changed(project.pk, TOPIC)


@transaction.atomic
def proposal_decide(*, proposal: Proposal, accept: bool, by: Author, text: str = "") -> Proposal:
    """`text` is the operator's own wording."""
    handling, text = _handlings[proposal.kind], clean(text, required=False)
    lock(proposal.project, handling.memory)
    proposal.refresh_from_db()
    if proposal.status != ProposalStatus.PENDING:
        raise ConflictError(f"{proposal.decided_by} has already {proposal.status} this proposal")
    if accept:
        proposal.text = text or proposal.text
        handling.accept(proposal, by)
    elif handling.dismiss:
        handling.dismiss(proposal, by)
    proposal.status = ProposalStatus.ACCEPTED if accept else ProposalStatus.DISMISSED
    proposal.decided_by = str(by)
    proposal.save()
    audit.record(by.actor, proposal.status, proposal, project=proposal.project)
    live.changed(proposal.project_id, TOPIC)
    return proposal


@transaction.atomic
def tip_withdraw(*, tip: Proposal, by: Author) -> None:
    """Every other kind becomes something that has a page of its own."""
    tip.status, tip.decided_by = ProposalStatus.DISMISSED, str(by)
    tip.save(update_fields=["status", "decided_by"])
    audit.record(by.actor, "withdrew", tip, project=tip.project)
    live.changed(tip.project_id, TOPIC)


def proposals_close(proposals: ProposalQuerySet, status: ProposalStatus, by: Author) -> None:
    """For those that an operator has settled on another page."""
    for proposal in proposals.pending():
        proposal.status, proposal.decided_by = status, str(by)
        proposal.save(update_fields=["status", "decided_by"])
        live.changed(proposal.project_id, TOPIC)
