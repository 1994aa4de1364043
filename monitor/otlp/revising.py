"""Takes back stored events that later spans show to be misplaced, out of order or repeats.

Nothing is ever sent to an observed agent, so its session can safely be scored again.
"""

from collections import defaultdict
from datetime import datetime

from monitor.engine.ledger import Tokens
from monitor.models import Origin, Project, Session
from monitor.models.oversight import Oversight
from monitor.otlp.conventions import Data

# A longer session is scored again only if most of it moves, which bounds the work for one span.
RESCORED_UP_TO = 500
_NO_TOKENS = {f"{name}_tokens": 0 for name in Tokens._fields}
_NOT_FROM_EVENTS = (
    *("id", "project_id", "key", "origin", "started_at", "worked_seconds"),
    *("mode", "snoozed_until", "budget_notices", "outcome"),
    *(each.attname for each in Oversight._meta.fields),
)


class Revision:
    """What one request changes. The caller fills in `added` and `moved`, then calls `apply`."""

    def __init__(self) -> None:
        # By session: the events to ingest, and for stored ones their new session, or None.
        self.added: defaultdict[str, list[Data]] = defaultdict(list)
        self.moved: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
        self.amended: dict[str, Data] = {}  # By id, the new fields of those that are moved.
        self.taken_back: set[str] = set()  # The ids of events that were ingested before.
        self.emptied: dict[int, str] = {}  # The state that each session had, by its id.
        self.merged: dict[Session, str | None] = {}  # Left with no events, and where they went.

    @property
    def events(self) -> list[Data]:
        return [event for events in self.added.values() for event in _in_order(events)]

    def apply(self, project: Project) -> None:
        """Locks the sessions, and empties each that must be scored again."""
        added, moved = self.added, self.moved
        targets = {target for moves in moved.values() for target in moves.values() if target}
        involved = project.sessions.filter(key__in={*added, *moved, *targets})
        locked = list(involved.order_by("pk").select_for_update(no_key=True))
        observed = [session for session in locked if session.origin == Origin.OTLP]

        for session in observed:
            if session.key in moved:
                self._move(session, moved[session.key])
        unborn = targets - {session.key for session in locked}
        for session in observed:
            if session.pk not in self.emptied:
                self._admit(session, added[session.key])
            elif all(event["type"] == "session_start" for event in added[session.key]):
                self._give_way(session, unborn)

    def _move(self, session: Session, moves: dict[str, str | None]) -> None:
        if _can_be_rescored(session, max(RESCORED_UP_TO, 2 * len(moves))):
            for event in self._take_events(session):
                if target := moves.get(event["id"], session.key):
                    amended = self.amended.get(event["id"], {})
                    self.added[target].append({**event, **amended, "session": target})
            return
        repeats = [event_id for event_id, target in moves.items() if not target]
        counted = session.events.filter(type="usage", key__in=repeats)
        self.added[session.key] += (event.data | _NO_TOKENS for event in counted)

    def _give_way(self, session: Session, unborn: set[str]) -> None:
        """For a session whose events all move. If they move to a new one, it is renamed instead."""
        starts = self.added.pop(session.key)
        heirs = set(filter(None, self.moved[session.key].values()))
        if heir := min(heirs & unborn, default=None):
            unborn.remove(heir)
            self.added[heir] += ({**event, "session": heir} for event in starts)
            session.key = heir
            session.save(update_fields=["key"])
        else:
            self.merged[session] = min(heirs, default=None)

    def _admit(self, session: Session, events: list[Data]) -> None:
        """Leaves in `events` what to ingest: with the stored ones, if they must be scored again."""
        stored = session.events.order_by("-seq").values_list("data", flat=True)
        last_call = stored.filter(type="tool_call").first()
        if last_call and not _is_reported(last_call):
            events[:] = [event for event in events if not _is_reported(event)]
        is_superseded = last_call and _is_reported(last_call) and _has_tool_spans(events)
        last = stored.exclude(type="session_start").first()
        ordered = (event for event in events if event["type"] != "session_start")
        is_late = last and any(_time(event) < _time(last) for event in ordered)
        if (is_superseded or is_late) and _can_be_rescored(session, RESCORED_UP_TO):
            events[:0] = self._take_events(session)

    def _take_events(self, session: Session) -> list[Data]:
        events = list(session.events.order_by("seq").values_list("data", flat=True))
        self.taken_back.update(event["id"] for event in events)
        self.emptied[session.pk] = session.state
        work = (session.files, session.commits, session.pull_requests)
        for derived in (session.events, session.injections, session.spends, *work):
            derived.all().delete()
        Session(**{name: getattr(session, name) for name in _NOT_FROM_EVENTS}).save()
        return events


def _can_be_rescored(session: Session, most_events: int) -> bool:
    # Scoring what retention has left would lose the totals of what it removed.
    return session.event_count <= most_events and not session.pruned_at


def _in_order(events: list[Data]) -> list[Data]:
    # A call that the model was told of counts only in a session with no spans of tools.
    if _has_tool_spans(events):
        events = [event for event in events if not _is_reported(event)]
    rank = {"session_start": -1, "stop": 1}
    return sorted(events, key=lambda event: (_time(event), rank.get(event["type"], 0)))


def _is_reported(event: Data) -> bool:
    return str(event["id"]).startswith("reported")


def _has_tool_spans(events: list[Data]) -> bool:
    return any(event["type"] == "tool_call" and not _is_reported(event) for event in events)


def _time(event: Data) -> datetime:
    return datetime.fromisoformat(event["time"])
