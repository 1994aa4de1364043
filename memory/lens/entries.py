"""Adding entries, and what an operator can do to one."""

import secrets
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from memory.changelog import Author
from memory.lens import review
from memory.lens.history import change_record, entry_locked
from memory.lens.models import Entry, EntryAction, Settings
from memory.lens.rules import strength
from memory.lens.rules.kinds import LESSONS, EntryKind, Stage
from memory.lens.rules.similarity import RELATED, ComparableText, Relation
from memory.proposals.inbox import proposals_close
from memory.proposals.models import ProposalStatus
from memory.text import overlap
from memory.text.cleaning import clean, clean_name
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import Project

_DECISIONS_COMPARED = 200


class Added(NamedTuple):
    entry: Entry
    is_new: bool


@transaction.atomic
def entry_add(
    *,
    project: Project,
    kind: EntryKind,
    text: str,
    by: Author,
    confidence: float | None = None,
    domain: str = "",
    agent: str = "",
    source: str = "",
) -> Added:
    """A near-duplicate reinforces the entry that it repeats, whose history keeps the wording."""
    if confidence is not None and not 0 <= confidence <= 1:
        raise CognetiError(f"`confidence` must be from 0 to 1, not {confidence}")
    text = clean(text)
    comparable = ComparableText(text)
    level = strength.DEFAULT if confidence is None else confidence
    entry = Entry(
        project=project,
        kind=kind,
        text=text,
        terms=sorted(comparable.terms),
        domain=clean_name(domain),
        agent=clean_name(agent),
        confidence=confidence,
        session_key=by.session_key,
        source=source,
        writer=by.token if by.is_agent else None,
        vouched=not by.is_agent,
    )
    settings = Settings.locked(project)
    entry.waits = review.must_wait(by, settings) and kind != EntryKind.DECISION
    relations = {
        other: comparable.relation(ComparableText(other.text)) for other in _neighbours(entry)
    }
    for other, relation in relations.items():
        is_shared = other.agent.casefold() in ("", entry.agent.casefold())
        if relation is Relation.SAME and other.kind == kind and is_shared:
            if kind == EntryKind.DECISION and confidence is not None:
                other.confidence = confidence
            other.vouched |= entry.vouched
            _repeat(other, settings, text, level, by)
            return Added(other, is_new=False)

    entry.key = _new_key(project, kind)
    if kind == EntryKind.CURIOSITY:
        entry.progress = Stage.BORN
        wake(entry, settings)
    change_record(entry, settings, EntryAction.ADDED, by, strength=level)
    if entry.waits:
        review.entry_propose(entry, by)
    if kind in LESSONS:
        entry.conflicts.add(*(each for each in relations if relations[each] is Relation.OPPOSITE))
    return Added(entry, is_new=True)


@transaction.atomic
def entry_pin(*, project: Project, key: str, pinned: bool, by: Author) -> Entry:
    entry, settings = entry_locked(project, key)
    if pinned and entry.pruned:
        raise ConflictError(f"{entry} is pruned; restore it first")
    if entry.pinned != pinned:
        entry.pinned = pinned
        if pinned:
            vouch(entry, by)
        change_record(entry, settings, EntryAction.PINNED if pinned else EntryAction.UNPINNED, by)
    return entry


@transaction.atomic
def entry_prune(*, project: Project, key: str, by: Author) -> Entry:
    entry, settings = entry_locked(project, key)
    if not entry.pruned:
        entry.pruned, entry.pinned = True, False
        proposals_close(review.proposals_about(entry), ProposalStatus.DISMISSED, by)
        change_record(entry, settings, EntryAction.PRUNED, by)
    return entry


@transaction.atomic
def entry_restore(*, project: Project, key: str, by: Author) -> Entry:
    """Gives a pruned or faded entry a new start."""
    entry, settings = entry_locked(project, key)
    if entry.status not in ("pruned", "faded"):
        raise ConflictError(f"{entry} is neither pruned nor faded")
    entry.pruned, entry.failures, entry.critics = False, 0, []
    vouch(entry, by)
    wake(entry, settings)
    level = max(entry.strength, strength.DEFAULT)
    change_record(entry, settings, EntryAction.RESTORED, by, strength=level)
    return entry


def vouch(entry: Entry, by: Author) -> None:
    """An operator stands behind the entry, which settles the questions that it answers."""
    entry.waits, entry.vouched = False, True
    entry.questions.update(progress=Stage.RESOLVED)
    settled = review.proposals_about(entry).exclude(details__matter=review.Matter.EVIDENCE)
    proposals_close(settled, ProposalStatus.ACCEPTED, by)


def wake(entry: Entry, settings: Settings) -> None:
    if entry.kind == EntryKind.CURIOSITY:
        entry.dormant_at = timezone.now() + timedelta(days=settings.dormant_days)


def _repeat(entry: Entry, settings: Settings, text: str, level: float, by: Author) -> None:
    if entry.pruned:  # Saying it again is no way around an operator's restore.
        level = entry.strength
    else:
        level = max(strength.raised(entry.strength, strength.REPEAT), level)
        entry.reinforcements += 1
        wake(entry, settings)
    change_record(entry, settings, EntryAction.REPEATED, by, text=text, strength=level)


def _neighbours(entry: Entry) -> list[Entry]:
    """The entries close enough to repeat or contradict this one, closest first."""
    rows = Entry.objects.filter(
        Q(terms__overlap=entry.terms) | Q(text=entry.text),
        project=entry.project,
        kind__in=LESSONS if entry.kind in LESSONS else [entry.kind],
        outcome="",
    ).exclude(progress=Stage.RESOLVED)
    rows = rows.reaching(entry.writer_id)
    if entry.agent:
        rows = rows.seen_by(entry.agent)
    most = _DECISIONS_COMPARED if entry.kind == EntryKind.DECISION else None
    own = set(entry.terms)
    shared = {
        pk: overlap(own, set(terms)) if own else 1
        for pk, terms in rows.order_by("-pk").values_list("pk", "terms")[:most]
    }
    close = Entry.objects.filter(pk__in=[pk for pk in shared if shared[pk] >= RELATED])
    return sorted(close, key=lambda other: (other.pruned, -shared[other.pk]))


def _new_key(project: Project, kind: EntryKind) -> str:
    while True:
        key = f"{kind[0].upper()}-{secrets.token_hex(3)}"
        if not Entry.objects.filter(project=project, key=key).exists():
            return key
