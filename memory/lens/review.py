"""What the lens puts before an operator: agents' own words, and operators' entries in doubt."""

from enum import StrEnum, auto

from memory.changelog import Author
from memory.lens.models import Entry, Settings
from memory.lens.rules.kinds import EntryKind
from memory.proposals.inbox import proposal_make
from memory.proposals.models import Proposal, ProposalKind, ProposalQuerySet
from monitor.alerts import alert_raise
from monitor.engine.text import fingerprint, quote
from monitor.models import AlertKind


class Matter(StrEnum):
    """What a proposal of kind `entry` asks about its entry."""

    WRITTEN = auto()
    EVIDENCE = auto()
    DOUBTED = auto()


def must_wait(by: Author, settings: Settings) -> bool:
    return by.is_agent and not settings.trusts_agents


def entry_propose(entry: Entry, by: Author) -> None:
    title = f"A new {EntryKind(entry.kind).label.lower()}"
    note = f"Written by {by}, whose own sessions get it already. Accept it to tell "
    note += f"every agent named {quote(entry.agent)}." if entry.agent else "every agent."
    _propose(entry, Matter.WRITTEN, "", by, title=title, text=entry.text, note=note)


def evidence_propose(entry: Entry, evidence: str, by: Author) -> None:
    note = f"Written by {by} on {quote(entry.text)}. Accept it to show it with that question."
    version = str(fingerprint(evidence))
    _propose(entry, Matter.EVIDENCE, version, by, title="New evidence", text=evidence, note=note)


def entry_doubt(entry: Entry, by: Author, said: str) -> None:
    """Once for each time that it was reinforced."""
    version = str(entry.reinforcements)
    note = (
        "A correction or an agent's feedback goes against it, and it stays in the lens. Accept it, "
        "reworded if need be, to give it back its strength. To take it out, prune it on its page."
    )
    title = "Does this entry still hold?"
    _propose(entry, Matter.DOUBTED, version, by, said, title=title, text=entry.text, note=note)
    alert_raise(
        project=entry.project,
        kind=AlertKind.ATTENTION,
        episode=f"lens doubt:{entry.pk}:{version}",
        text=f"The lens entry {quote(entry.text)} was contradicted, and waits for your review.",
        path=entry.get_absolute_url(),
    )


def proposals_about(entry: Entry) -> ProposalQuerySet:
    return _of_entries(entry.project_id).filter(details__entry=entry.key)


def own_evidence(project_id: int, token_id: int | None) -> dict[str, str]:
    """By entry, the latest evidence of this token's that still waits."""
    if not token_id:
        return {}
    waiting = _of_entries(project_id).pending().filter(token=token_id)
    rows = waiting.filter(details__matter=Matter.EVIDENCE).order_by("pk")
    return dict(rows.values_list("details__entry", "text"))


def _of_entries(project_id: int) -> ProposalQuerySet:
    return Proposal.objects.filter(project=project_id, kind=ProposalKind.ENTRY)


def _propose(
    entry: Entry, matter: Matter, version: str, by: Author, said: str = "", **fields: str
) -> None:
    proposal_make(
        project=entry.project,
        kind=ProposalKind.ENTRY,
        key=f"{matter}:{entry.key}:{version}",
        details={"entry": entry.key, "matter": matter},
        token=by.token,
        examples=[[by.session_key, said]] if by.session_key or said else [],
        path=entry.get_absolute_url(),
        **fields,
    )
