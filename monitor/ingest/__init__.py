"""Stores and scores clean events. The caller owns the transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar
from uuid import uuid4

import msgspec
from django.utils import timezone

from monitor import live
from monitor.cleaning import CleanEvent
from monitor.costs.spend import Spending
from monitor.engine import Profile, Reading, advance
from monitor.engine import events as ev
from monitor.engine.call import Call
from monitor.engine.health import rounded
from monitor.engine.ledger import Ledger, Tokens, revision
from monitor.ingest import engine_states, store, summary
from monitor.ingest.batches import in_turn
from monitor.ingest.work import WorkLog
from monitor.lib.folding import fold
from monitor.models import Activity, Origin, Project, Session
from monitor.outbox import reflections
from monitor.outbox.echoes import without_echoes
from monitor.sessions import search

Kind = TypeVar("Kind", bound=ev.BaseEvent)
# Up to this much, an old `time` may be a slow clock, which must not make its agent look silent.
_CLOCK_ERROR = timedelta(hours=1)


class Scored(NamedTuple):
    event: ev.Event
    reading: Reading | None
    tokens: Tokens  # What the event added to the totals.
    call: Call | None = None  # What the engine made of a call that ran.


@dataclass
class SessionUpdate:
    session: Session
    state_before: str = ""
    scored: list[Scored] = field(default_factory=list)  # The new events, without repeats.
    outbox_is_empty: bool = False  # For certain, before any handler has run.
    may_overlap: bool = False  # Another running session has changed a file that these did.

    @property
    def is_first(self) -> bool:
        """Whether these are the session's first events, of whatever type."""
        return len(self.scored) == self.session.event_count

    @property
    def prompts(self) -> list[str]:
        """What people told the agent, without what Cogneti or the host wrote."""
        return [prompt.text for prompt in self.events(ev.Prompt) if prompt.is_persons]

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
    marks = {key: _marks(own) for key, own in by_session.items()}
    updates = [
        _SessionIngest(session, origin, now).run(by_session[session.key], known)
        for session, known in store.sessions_lock(project, marks, origin)
    ]
    if changed := [update.session.pk for update in updates if update.scored]:
        # A parent's page does not listen for a subagent that it has yet to hear of.
        adopted = any(start.parent for each in updates for start in each.events(ev.SessionStart))
        live.sessions_changed(project.pk, () if adopted else changed)
    accepted = sum(len(update.scored) for update in updates)
    return Ingested(updates, accepted, len(events) - accepted)


def _was_pruned(session: Session, event: ev.Event) -> bool:
    """Its age shows that it is a repeat. Retention keeps the ids only of events with no time."""
    if not session.pruned_at:
        return False
    if event.time:
        return event.time < session.pruned_at
    return session.pruned.filter(key=event.id or "").exists()


def _marks(events: list[CleanEvent]) -> store.Marks:
    ids = {clean.event.id for clean in events if clean.event.id}
    return store.Marks(ids, {key for clean in events if (key := _reply_key(clean.event))})


def _reply_key(event: ev.Event) -> str:
    return event.reply_key if isinstance(event, ev.Usage) else ""


class _SessionIngest:
    """One request's work on one locked session."""

    def __init__(self, session: Session, origin: Origin, now: datetime) -> None:
        self.session = session
        self.importing = origin == Origin.IMPORT
        self.origin = origin
        self.now = now
        self.spending = Spending(session)
        self.work = WorkLog(session)
        self.state = engine_states.state_load(session)
        self.profile = msgspec.convert(session.profile, Profile) if session.profile else None
        self.stored_profile = self.profile
        self.muted = tuple(sorted({*session.muted, *session.project.muted}))
        self.rows: list[store.EventRow] = []
        self.readings: list[Reading] = []

    def run(self, events: list[CleanEvent], known: store.Known) -> SessionUpdate:
        session, update = self.session, SessionUpdate(self.session, self.session.state)
        before = store.SESSIONS.snapshot(session)
        ledger = Ledger(known.revisions)
        with in_turn(events):
            update.scored = [
                self._score(clean, tokens)
                for clean in events
                if not _was_pruned(session, clean.event)
                and _reply_key(clean.event) not in known.copied
                and (tokens := ledger.admit(clean.event)) is not None
            ]
        if update.scored:
            self._conclude()
            files = list(self.work.files.values())
            has_mail, update.may_overlap = store.events_store(
                session, self.rows, files, since=before
            )
            update.outbox_is_empty = not (has_mail or any(r.reflection for r in self.readings))
            self.spending.save()
            self.work.save()
            reflections.follow_readings(session, self.readings, imported=self.importing)
        return update

    def _score(self, clean: CleanEvent, tokens: Tokens) -> Scored:
        clean = without_echoes(self.session, clean)
        when = self._summarise(clean.event, tokens)
        profile = self._profile_for(clean)
        reading, call = advance(self.state, clean.event, profile)
        if call:
            self.work.add(call, self.state.workspace, when)
        if reading:
            self.readings.append(reading)
            summary.record_reading(self.session, reading)
        self.rows.append(self._row(clean, reading, None if profile == self.profile else profile))
        self.profile = profile
        return Scored(clean.event, reading, tokens, call)

    def _summarise(self, event: ev.Event, tokens: Tokens) -> datetime:
        """Returns when the event happened."""
        session = self.session
        if session.origin == Origin.IMPORT:
            session.origin = self.origin  # A session resumed after its log was imported is live.
        session.event_count += 1
        if self.importing:
            when = heard = event.time or session.last_event_at
        else:
            when = min(event.time or self.now, self.now)
            heard = when if self.now - when > _CLOCK_ERROR else self.now
        if heard != self.now:
            session.started_at = min(session.started_at, heard)
        summary.describe(session, event)
        # What a log adds to a session that hooks report says nothing of what it is doing now.
        if not self.importing or session.origin == Origin.IMPORT:
            summary.follow_activity(session, event, heard)
        if isinstance(event, ev.Usage):
            self.spending.add(event, tokens, when)
        return when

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
        failed = isinstance(clean.event, ev.ToolCall) and self.state.last_call_failed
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
        session.engine_state = self.state.dump()
        if self.profile != self.stored_profile:
            session.profile = msgspec.to_builtins(self.profile)
        session.axes = msgspec.to_builtins(rounded(self.state.axes))
        session.rank = summary.rank(session)
