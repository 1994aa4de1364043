"""An open question's life: born, active, evolving, then resolved or dormant."""

from django.db import transaction
from django.utils import timezone

from memory.changelog import Author
from memory.lens import review
from memory.lens.entries import entry_add, wake
from memory.lens.history import change_record, entry_locked
from memory.lens.models import Entry, EntryAction, Settings
from memory.lens.rules import strength
from memory.lens.rules.kinds import EntryKind, Stage
from memory.proposals.inbox import proposals_close
from memory.proposals.models import ProposalStatus
from memory.text.cleaning import clean
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import Project

ANSWER_CONFIDENCE = 0.8


@transaction.atomic
def curiosity_evolve(*, project: Project, key: str, evidence: str, by: Author) -> Entry:
    """Adds evidence to a question. With none, it only marks the question active."""
    evidence = clean(evidence, required=False)
    entry, settings = _unresolved(project, key, by)
    if entry.progress in (Stage.BORN, Stage.DORMANT):
        entry.progress = Stage.ACTIVE
    elif evidence:
        entry.progress = Stage.EVOLVING
    if evidence:
        entry.evidence_at = timezone.now()
        if review.must_wait(by, settings):
            review.evidence_propose(entry, evidence, by)
        else:
            entry.latest_evidence = evidence
    entry.reinforcements += 1
    wake(entry, settings)
    level = max(strength.raised(entry.strength), strength.DEFAULT)
    action = EntryAction.EVOLVED if evidence else EntryAction.REVIVED
    change_record(entry, settings, action, by, text=evidence, strength=level)
    return entry


@transaction.atomic
def curiosity_resolve(
    *, project: Project, key: str, text: str, by: Author, into: EntryKind = EntryKind.PERCEPTION
) -> Entry:
    if into == EntryKind.CURIOSITY:
        raise CognetiError("a curiosity resolves into a lesson, such as a perception or self_obs")
    entry, settings = _unresolved(project, key, by)
    entry.answer = entry_add(
        project=project,
        kind=into,
        text=text,
        by=by,
        confidence=ANSWER_CONFIDENCE,
        domain=entry.domain,
        agent=entry.agent,
        source=f"resolved from {entry.key}",
    ).entry
    if entry.answer.pruned:
        raise ConflictError(
            f"That repeats {entry.answer}, which is pruned, so no agent would get it. "
            "Restore that entry first, or give another answer."
        )
    if entry.waits or not entry.answer.waits:  # Otherwise it is open until its answer is accepted.
        entry.progress = Stage.RESOLVED
        proposals_close(review.proposals_about(entry), ProposalStatus.DISMISSED, by)
    change_record(entry, settings, EntryAction.RESOLVED, by, text=clean(text))
    return entry


@transaction.atomic
def curiosity_park(*, project: Project, key: str, by: Author, note: str = "") -> Entry:
    entry, settings = _unresolved(project, key, by)
    entry.dormant_at, entry.pinned = timezone.now(), False
    change_record(entry, settings, EntryAction.PARKED, by, text=clean(note, required=False))
    return entry


@transaction.atomic
def curiosity_revive(*, project: Project, key: str, by: Author, note: str = "") -> Entry:
    entry, _ = _unresolved(project, key, by)
    if entry.stage != Stage.DORMANT:
        raise ConflictError(f"{entry} is not dormant")
    return curiosity_evolve(project=project, key=key, evidence=note, by=by)


def _unresolved(project: Project, key: str, by: Author) -> tuple[Entry, Settings]:
    entry, settings = entry_locked(project, key, by.token)
    if entry.kind != EntryKind.CURIOSITY:
        raise CognetiError(f"{entry} is not a curiosity")
    if entry.progress == Stage.RESOLVED:
        raise ConflictError(f"{entry} is already resolved")
    return entry, settings
