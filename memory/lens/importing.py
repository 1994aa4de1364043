"""Stores a file's records whole: nothing in it is merged, and nothing is stored twice."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from hashlib import blake2b

from django.db import transaction
from django.utils import timezone

from memory.changelog import Author
from memory.lens import review
from memory.lens.fading import NOTICE, is_going
from memory.lens.history import TOPIC, change_record
from memory.lens.models import Change, Entry, EntryAction, Settings
from memory.lens.rules import strength
from memory.lens.rules.kinds import ID, LESSONS, EntryKind, Stage
from memory.lens.rules.records import Extras, Record, Step
from memory.lens.rules.similarity import opposites
from memory.lens.rules.terms import terms
from memory.text.cleaning import clean, clean_name
from monitor import live
from monitor.accounts import audit
from monitor.models import Project

_BATCH = 500


@transaction.atomic
def records_import(
    *, project: Project, records: Sequence[Record], agent: str = "", fresh: bool = False
) -> list[Entry]:
    """Returns the new entries. If `fresh`, the time that they lay idle does not count."""
    settings, now = Settings.locked(project), timezone.now()
    stored = {entry.key: entry for entry in Entry.objects.filter(project=project)}
    by_id, new = {}, []
    for record in records:
        entry = _entry(record, settings, agent, now, fresh)
        for key in _keys(record, entry):
            if key not in stored:
                entry.key, stored[key] = key, entry
                new.append((entry, record))
            if _identity(stored[key]) == _identity(entry):
                by_id[record.id] = stored[key]
                if (
                    fresh
                    and is_going(stored[key])
                    and entry.status == "live"
                    and not is_going(entry)
                ):
                    _refresh(stored[key], entry, settings)
                break
    entries = Entry.objects.bulk_create([entry for entry, _ in new], _BATCH)
    Change.objects.bulk_create([row for pair in new for row in _history(*pair, now)], _BATCH)
    for entry, record in new:
        _link(entry, record, by_id)
        if entry.waits and not entry.pruned:
            review.entry_propose(entry, Author("an agent", entry.session_key))
    lessons = {entry: entry.text for entry in stored.values() if entry.kind in LESSONS}
    for one, other in opposites(lessons, set(entries)):
        if one.agent == other.agent or not (one.agent and other.agent):
            one.conflicts.add(other)
    if entries:
        subject = f"{len(entries)} lens entries"
        audit.record(audit.COMMAND_LINE, "imported", subject, project=project)
        live.changed(project.pk, TOPIC)
    return entries


def _refresh(stored: Entry, fresh: Entry, settings: Settings) -> None:
    stored.dormant_at = fresh.dormant_at
    by = Author(audit.COMMAND_LINE)
    change_record(stored, settings, EntryAction.RESTORED, by, strength=fresh.level)


def _identity(entry: Entry) -> tuple[str, str, str]:
    return str(entry.kind), entry.text, entry.agent


def _keys(record: Record, entry: Entry) -> Iterator[str]:
    """The record's own id, then fallbacks for a clash that are the same at every import."""
    if ID.fullmatch(record.id):
        yield record.id
    digest = blake2b(ascii((record.id, _identity(entry))).encode(), digest_size=8).hexdigest()
    yield f"{entry.kind[0].upper()}-{digest}"


def _entry(record: Record, settings: Settings, agent: str, now: datetime, fresh: bool) -> Entry:
    retired = record.resolved and record.type in LESSONS
    extras = record.cogneti or Extras(pruned=retired)
    touched = now if fresh else min(record.last_touched or record.created or now, now)
    entry = Entry(
        project=settings.project,
        kind=record.type,
        text=record.content,
        terms=sorted(terms(record.content)),
        domain=clean_name(record.domain),
        agent=clean_name(agent or extras.agent),
        confidence=record.confidence if extras.stated else None,
        session_key=clean_name(extras.session),
        source=clean(record.source, "source", required=False),
        created_at=min(record.created or touched, now),
        reinforcements=max(record.reinforcements, 1),
        pinned=extras.pinned,
        pruned=extras.pruned,
        waits=extras.waits,
        vouched=not extras.waits,
        outcome=extras.outcome,
        progress=record.lifecycle,
    )
    known = (record.strength, record.confidence, strength.DEFAULT)
    level = next(each for each in known if each is not None)
    since = now if fresh else min(record.strength_at or touched, now)
    entry.set_strength(level, since, settings.half_life_days)
    if entry.kind == EntryKind.OVERRIDE and not record.cogneti and is_going(entry):
        # No guardrail leaves the lens before an operator has had notice.
        days = strength.half_life(settings.half_life_days, entry.kind, entry.reinforcements)
        least = strength.FADED * 2 ** (NOTICE / strength.DAY / days)
        entry.set_strength(min(level, least), now, settings.half_life_days)
    if entry.kind == EntryKind.CURIOSITY:
        entry.latest_evidence = record.evidence[-1] if record.evidence else ""
        asleep_at = touched + timedelta(days=settings.dormant_days)
        entry.dormant_at = asleep_at if fresh else extras.dormant_at or asleep_at
        if record.lifecycle == Stage.DORMANT:
            entry.progress = Stage.ACTIVE if record.evidence else Stage.BORN
            entry.dormant_at = min(entry.dormant_at, now)
    return entry


def _history(entry: Entry, record: Record, now: datetime) -> list[Change]:
    touched = min(record.last_touched or entry.created_at, now)
    steps = record.cogneti.history if record.cogneti else []
    steps = steps or [
        Step(
            EntryAction.ADDED, entry.created_at, level=record.confidence, half_life=entry.half_life
        ),
        *(Step(EntryAction.EVOLVED, touched, text) for text in record.evidence),
        *(
            Step(
                EntryAction.STRENGTHENED if each.direction > 0 else EntryAction.WEAKENED,
                each.time or touched,
                each.context,
            )
            for each in record.feedback
        ),
    ]
    arrival = Step(
        EntryAction.IMPORTED, entry.level_at, level=entry.level, half_life=entry.half_life
    )
    return [
        Change(
            entry=entry,
            action=step.action if step.action in EntryAction.values else EntryAction.IMPORTED,
            text=clean(step.text, "context", required=False),
            actor=clean_name(step.author),
            session_key=clean_name(step.session),
            created_at=min(step.time, now),
            level=step.level,
            half_life=step.half_life,
        )
        for step in [*steps, arrival]
    ]


def _link(entry: Entry, record: Record, by_id: dict[str, Entry]) -> None:
    for traced in filter(by_id.__contains__, record.trace):
        other = by_id[traced]
        if (
            other.progress == Stage.RESOLVED
            and entry.kind != EntryKind.CURIOSITY
            and not other.answer_id
        ):
            other.answer = entry
            other.save(update_fields=["answer"])
        elif other != entry:
            entry.related.add(other)
