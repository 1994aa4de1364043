"""Adding facts, and changing their anchors."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils import timezone
from msgspec.structs import replace

from memory.changelog import Author
from memory.facts.checking.anchors import Anchor
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import GitError
from memory.facts.checking.verdicts import Claim, Status, judge
from memory.facts.editing.retracting import fact_supersede, rewording_hold
from memory.facts.history.changes import RetractedError, change_audit, change_record, changing
from memory.facts.models import Cause, Fact, FactAction
from memory.facts.prose import wording
from memory.facts.prose.claims import claim_of, of_the_past
from memory.facts.reading import searching
from memory.facts.repository import Repository
from memory.facts.verification.following import mirror_fetch
from memory.facts.verification.pending import pending_mark
from memory.facts.verification.verifying import WRITE_SECONDS, facts_verify
from memory.text.cleaning import clean
from monitor.cleaning.redaction import redact
from monitor.cleaning.values import clean_text, clean_value, storable
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import Project

_SECTION_NAMES = {
    "": "general",
    "adr": "adrs",
    "decision": "adrs",
    "decisions": "adrs",
    "architecture_decisions": "adrs",
    "incident": "incidents",
    "known_issue": "known_issues",
}
# These tell of the past, so today's code does not refute what their prose mentions.
_HISTORICAL = ("incidents", "failed_attempts")


@dataclass
class Draft:
    text: str
    anchors: list[Anchor] = field(default_factory=list)
    section: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    depends_on: Sequence[Fact] = ()
    supersedes: Fact | None = None
    origin: str = ""


class Written(NamedTuple):
    fact: Fact
    merged: bool  # It repeats a fact that was there.


def fact_add(*, project: Project, draft: Draft, author: Author) -> Written:
    """Stores the fact and verifies it."""
    fact, merged = fact_store(project=project, draft=draft, author=author)
    if (repository := Repository(project)).is_mirrored and not repository.git.folder.exists():
        mirror_fetch(project, seconds=WRITE_SECONDS)  # No worker has come by yet.
    if not merged:
        pending_mark(fact)
    elif draft.anchors:
        _adopt_better_anchors(fact, draft.anchors, author)
    facts_verify(project, [fact])
    fact.refresh_from_db()
    return Written(fact, merged)


def fact_store(*, project: Project, draft: Draft, author: Author) -> Written:
    fact = _new_fact(project, draft, author)
    with changing(project):
        existing = project.facts.filter(key=fact.key).select_related("retraction").first()
        if existing and existing.retraction:
            raise RetractedError(existing.retraction)
        if fallen := project.facts.filter(
            pk__in=[f.pk for f in draft.depends_on], cause=Cause.RETRACTED
        ).first():
            raise ConflictError(f"It depends on fact {fallen.pk}, which is retracted.")
        if existing:
            fact = _merged(existing, fact, draft, author)
        else:
            _insert(fact, author)
            fact.depends_on.add(*draft.depends_on)
        # A fact that waits for review cannot take another's place.
        if draft.supersedes and draft.supersedes != fact and not fact.is_held:
            reason = f"Fact {fact.pk} replaces it."
            fact_supersede(fact=draft.supersedes, successor=fact, reason=reason, author=author)
    return Written(fact, merged=bool(existing))


def anchors_set(*, fact: Fact, anchors: list[Anchor], author: Author) -> None:
    """With no anchors, they are taken from the text again."""
    with changing(fact.project):
        claim_set(fact=fact, claim=_claim(fact, anchors), author=author)
    facts_verify(fact.project, [fact])
    fact.refresh_from_db()


def claim_set(*, fact: Fact, claim: Claim, author: Author) -> None:
    fact.refresh_from_db()
    listed = [str(anchor) for anchor in claim.anchors]
    change_record(
        fact, FactAction.ANCHORED, author, evidence=listed, earlier_claim=fact.stored_claim
    )
    change_audit("changed the anchors of", fact, author, "\n".join(listed))
    fact.claim, fact.revision, fact.commit = claim, fact.revision + 1, ""
    if fact.status == Status.VERIFIED:
        fact.status, fact.findings, fact.status_since = Status.ACTIVE, [], timezone.now()
    fact.save()


def section_named(name: str) -> str:
    slug = re.sub(r"[\s-]+", "_", redact(storable(name[:1000])).strip().lower())
    if len(slug) > 50:
        raise CognetiError("`section` is longer than the limit of 50 characters.")
    return _SECTION_NAMES.get(slug, slug)


def _new_fact(project: Project, draft: Draft, author: Author) -> Fact:
    text, details = clean(draft.text, "text"), clean_value(draft.details)
    if not isinstance(details, dict):
        raise CognetiError("`details` is too large.")
    said = " ".join(value for value in details.values() if isinstance(value, str))
    fact = Fact(
        project=project,
        section=section_named(draft.section),
        text=text,
        details=details,
        key=wording.key_of(text),
        search=wording.searchable(" ".join([text, said, *(each.value for each in draft.anchors)])),
        author=str(author),
        session_key=author.session_key,
        origin=clean_text(draft.origin)[-600:],
    )
    fact.claim = _claim(fact, draft.anchors)
    return fact


def _claim(fact: Fact, anchors: list[Anchor]) -> Claim:
    claim = claim_of(fact.text, anchors)
    if anchors or not (fact.section in _HISTORICAL or "commit_hash" in fact.details):
        return claim
    return of_the_past(claim)


def _insert(fact: Fact, author: Author) -> None:
    retracted = fact.project.facts.filter(cause=Cause.RETRACTED)
    nearest = searching.nearest(retracted, fact.text)
    fact.save()
    change_record(fact, FactAction.ADDED, author, reason=fact.origin and f"From {fact.origin}")
    if original := next((old for old in nearest if wording.rewords(fact.text, old.text)), None):
        rewording_hold(fact, original, author)


def _merged(fact: Fact, repeat: Fact, draft: Draft, author: Author) -> Fact:
    # Importing a file again is no second witness.
    if not draft.origin:
        change_record(fact, FactAction.REPEATED, author)
        fact.repeats += 1
    # Only a person's details replace those that it has.
    details = fact.details | repeat.details if author.is_person else repeat.details | fact.details
    if details != fact.details:
        fact.details, fact.search = details, f"{fact.search} {repeat.search}"
    fact.save(update_fields=["repeats", "details", "search"])
    return fact


def _adopt_better_anchors(fact: Fact, anchors: list[Anchor], author: Author) -> None:
    """Takes a repeat's anchors only if they verify the fact, or a repeat could refute it."""
    claim, repository, deadline = (
        _claim(fact, anchors),
        Repository(fact.project),
        Deadline(WRITE_SECONDS),
    )
    is_settled = fact.status == Status.VERIFIED and not all(a.guessed for a in fact.claim.anchors)
    if is_settled or claim == replace(fact.claim, proven=False):
        return
    with suppress(GitError, OutOfTimeError):
        snapshot = repository.snapshot(repository.head(deadline), deadline)
        if judge(claim, snapshot, deadline).status == Status.VERIFIED:
            anchors_set(fact=fact, anchors=anchors, author=author)
