"""Stores and scores clean events. The caller owns the transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeVar
from uuid import uuid4

import msgspec
from django.utils import timezone

from monitor import engine_states, live, reflections, search, store, summary
from monitor.batches import in_turn
from monitor.cleaning import CleanEvent
from monitor.costs.spend import Spending
from monitor.engine import Profile, Reading, step
from monitor.engine import events as ev
from monitor.engine.core import rounded
from monitor.folding import fold
from monitor.ledger import Ledger, Tokens, revision
from monitor.models import Activity, Origin, Project, Session

Kind = TypeVar("Kind", bound=ev.BaseEvent)


class Scored(NamedTuple):
    event: ev.Event
    reading: Reading | None
    tokens: Tokens  # What the event added to the totals.


@dataclass
class SessionUpdate:
    session: Session
    state_before: str = ""
    scored: list[Scored] = field(default_factory=list)  # The new events, without repeats.
    outbox_is_empty: bool = False  # For certain, before any handler has run.

    @property
    def is_first(self) -> bool:
        """Whether these are the session's first events, of whatever type."""
        return len(self.scored) == self.session.event_count

    @property
    def prompts(self) -> list[str]:
        """What people told the agent, without the prompts that Cogneti wrote."""
        return [prompt.text for prompt in self.events(ev.Prompt) if not prompt.is_own]

    def events(self, kind: type[Kind]) -> list[Kind]:
        return [each.event for each in self.scored if isinstance(each.event, kind)]


class Ingested(NamedTuple):
    updates: list[SessionUpdate]
    accepted: int
    duplicates: int


def events_ingest(*, project: Project, events: Sequence[CleanEvent], origin: Origin) -> Ingested:
    by_session: defaultdict[str, list[CleanEvent]] = defaultdict(list)
    for clean in events:
        by_session[clean.event.session].append(clean)
    now = timezone.now()
    updates = [
        _SessionIngest(session, origin, now).run(by_session[session.key])
        for session in store.sessions_lock(project, sorted(by_session), origin)
    ]
    if changed := [update.session.pk for update in updates if update.scored]:
        live.sessions_changed(project.pk, changed)
    accepted = sum(len(update.scored) for update in updates)
    return Ingested(updates, accepted, len(events) - accepted)


def _was_pruned(session: Session, event: ev.Event) -> bool:
    """Its id went with it, so only its age shows that it is a repeat."""
    return bool(session.pruned_at and (not event.time or event.time < session.pruned_at))


class _SessionIngest:
    """One request's work on one locked session."""

    def __init__(self, session: Session, origin: Origin, now: datetime) -> None:
        self.session = session
        self.importing = origin == Origin.IMPORT
        self.origin = origin
        self.now = now
        self.spending = Spending(session)
        self.state = engine_states.state_load(session)
        self.profile = msgspec.convert(session.profile, Profile) if session.profile else None
        self.stored_profile = self.profile
        self.muted = tuple(sorted({*session.muted, *session.project.muted}))
        self.rows: list[store.EventRow] = []
        self.readings: list[Reading] = []

    def run(self, events: list[CleanEvent]) -> SessionUpdate:
        session, update = self.session, SessionUpdate(self.session, self.session.state)
        before = store.SESSIONS.snapshot(session)
        ledger = Ledger(store.events_known(session, {e.event.id for e in events if e.event.id}))
        with in_turn(events):
            update.scored = [
                self._score(clean, tokens)
                for clean in events
                if not _was_pruned(session, clean.event)
                and (tokens := ledger.admit(clean.event)) is not None
            ]
        if update.scored:
            self._conclude()
            has_mail = store.events_store(session, self.rows, since=before)
            update.outbox_is_empty = not (has_mail or any(r.reflection for r in self.readings))
            self.spending.save()
            reflections.follow_readings(session, self.readings, imported=self.importing)
        return update

    def _score(self, clean: CleanEvent, tokens: Tokens) -> Scored:
        self._summarise(clean.event, tokens)
        profile = self._profile_for(clean)
        self.state, reading = step(self.state, clean.event, profile)
        if reading:
            self.readings.append(reading)
            if isinstance(clean.event, ev.ToolCall):
                summary.record_reading(self.session, reading)
            else:
                reading = None  # The end of a turn may bring a reflection, but is no step.
        self.rows.append(self._row(clean, reading, None if profile == self.profile else profile))
        self.profile = profile
        return Scored(clean.event, reading, tokens)

    def _summarise(self, event: ev.Event, tokens: Tokens) -> None:
        session = self.session
        if session.origin == Origin.IMPORT:
            session.origin = self.origin  # A session resumed after its log was imported is live.
        session.event_count += 1
        when = self.now
        if self.importing:
            when = event.time or session.last_event_at
            session.started_at = min(session.started_at, when)
        summary.describe(session, event)
        # What a log adds to a session that hooks report says nothing of what it is doing now.
        if not self.importing or session.origin == Origin.IMPORT:
            summary.follow_activity(session, event, when)
        if isinstance(event, ev.Usage):
            self.spending.add(event, tokens, when)

    def _profile_for(self, clean: CleanEvent) -> Profile:
        if clean.profile:
            return clean.profile
        name, project, current = self.session.profile_name, self.session.project, self.profile
        if current and current.name == name:
            up_to_date = (current.version, current.muted) == (project.profile_version, self.muted)
            # An imported export keeps the profile that it recorded.
            if up_to_date or self.importing:
                return current
        return msgspec.structs.replace(project.profile(name), muted=self.muted)

    def _row(
        self, clean: CleanEvent, reading: Reading | None, profile: Profile | None
    ) -> store.EventRow:
        key = clean.event.id or uuid4().hex
        failed = reading is not None and self.state.recent[-1].failed
        return store.EventRow(
            session_id=self.session.pk,
            seq=self.session.event_count,
            key=key,
            revision=revision(clean.event),
            type=clean.data["type"],
            step=self.session.steps,
            data={**clean.data, "id": key},
            reading=reading,
            profile=profile,
            search=fold(search.text_of(clean.event, failed=failed)),
        )

    def _conclude(self) -> None:
        session = self.session
        if session.origin == Origin.IMPORT:
            summary.set_activity(session, Activity.ENDED, session.last_event_at)
        engine_states.state_save(session, self.state)
        if self.profile != self.stored_profile:
            session.profile = msgspec.to_builtins(self.profile)
        session.axes = msgspec.to_builtins(rounded(self.state.axes))
        session.rank = summary.rank(session)
