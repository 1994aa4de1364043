"""Stores the events of a file as sessions that have ended."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from hashlib import blake2b
from itertools import groupby, islice

from django.db import transaction
from msgspec.structs import replace

from monitor.cleaning import CleanEvent
from monitor.engine import events as ev
from monitor.engine.ledger import Tally
from monitor.hosts.logs.reader import LoggedEvent
from monitor.ingest import events_ingest
from monitor.lib import limits
from monitor.models import Event, Origin, Project
from monitor.trajectories import overlap
from monitor.trajectories.correcting import spend_correct


@dataclass
class ImportTotals:
    accepted: int = 0
    duplicates: int = 0
    sessions: set[int] = field(default_factory=set)  # Those that gained events.
    seen: set[str] = field(default_factory=set)  # The keys of all.

    def add(self, other: "ImportTotals") -> None:
        self.accepted += other.accepted
        self.duplicates += other.duplicates
        self.sessions |= other.sessions
        self.seen |= other.seen


Totals = defaultdict[Project, ImportTotals]


def sorted_import(
    events: Iterable[CleanEvent], sort: Callable[[ev.Event], Project | None]
) -> Totals:
    """One file's events, each session's into the project that `sort` gives it."""
    totals = Totals(ImportTotals)
    for project, run in groupby(_with_ids(events), lambda clean: sort(clean.event)):
        if project:
            events_import(project=project, events=run, totals=totals[project])
    return totals


def events_import(
    *, project: Project, events: Iterable[CleanEvent], totals: ImportTotals | None = None
) -> ImportTotals:
    """`events` are those of one file. Several files can add up in the same `totals`."""
    totals = totals or ImportTotals()
    wanted = _without_overlap(project, _with_ids(events), totals)
    while batch := list(islice(wanted, limits.BATCH_EVENTS)):
        with transaction.atomic():
            ingested = events_ingest(project=project, events=batch, origin=Origin.IMPORT)
        totals.seen |= {update.session.key for update in ingested.updates}
        totals.accepted += ingested.accepted
        totals.duplicates += ingested.duplicates
        totals.sessions |= {update.session.pk for update in ingested.updates if update.scored}
    return totals


def _with_ids(events: Iterable[CleanEvent]) -> Iterator[CleanEvent]:
    """Name an event by its content and turn, so that a second import finds it stored."""
    turns: Counter[str] = Counter()
    openings: dict[str, str] = {}
    for clean in events:
        event = clean.event
        if event.session not in openings:
            openings[event.session] = _digest(clean.data)
        if event.id is None:
            # With no time to go by, only how a file opens tells a session's next file from a copy.
            is_placed = event.time or isinstance(clean, LoggedEvent)
            digest = _digest(clean.data, "" if is_placed else openings[event.session])
            turns[digest] += 1
            event_id = f"{digest}-{turns[digest]}"
            clean = clean._replace(
                data={**clean.data, "id": event_id}, event=replace(event, id=event_id)
            )
        yield clean


def _digest(*content: object) -> str:
    return blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=10).hexdigest()


def _without_overlap(
    project: Project, events: Iterable[CleanEvent], totals: ImportTotals
) -> Iterator[CleanEvent]:
    """The reader of a host's log gives each session's events together."""
    runs = groupby(events, lambda clean: isinstance(clean, LoggedEvent) and clean.event.session)
    for session, run in runs:
        if not session:
            yield from run
            continue
        logged = list(run)
        totals.seen.add(session)
        rows = Event.objects.filter(session__project=project, session__key=session)
        stored = list(rows.order_by("seq").values_list("data", flat=True))
        wanted = overlap.new_event_ids([clean.data for clean in logged], stored)
        kept = [clean for clean in logged if clean.event.id in wanted]
        totals.duplicates += len(logged) - len(kept)
        if stored:
            _correct(project, session, logged, kept)
        yield from kept


@transaction.atomic
def _correct(project: Project, key: str, logged: list[CleanEvent], kept: list[CleanEvent]) -> None:
    """The log has the last word on totals, though its earlier events cannot be put in place."""
    session = project.sessions.select_for_update(no_key=True).get(key=key)
    spend_correct(session, [clean.data for clean in logged])
    if first := next((each for each in kept if each.data["type"] != "session_start"), None):
        # The rejection that an interrupt accompanies may be among the events left out.
        session.just_rejected = _tally(logged[: logged.index(first)], Tally()).just_rejected
    whole, coming = (
        _tally(logged, Tally()),
        _tally(kept, Tally(just_rejected=session.just_rejected)),
    )
    for name in ("turns", "interrupts", "rejections"):
        so_far = getattr(whole, name) - getattr(coming, name)
        setattr(session, name, max(getattr(session, name), so_far))
    reported = (getattr(clean.event, "reported_cost", None) for clean in logged)
    session.reported_cost = max(filter(None, [session.reported_cost, *reported]), default=None)
    session.save()


def _tally(events: list[CleanEvent], start: Tally) -> Tally:
    return reduce(Tally.after, (clean.event for clean in events), start)
