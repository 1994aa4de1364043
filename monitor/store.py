"""How ingest reads and writes: one statement locks, one finds repeats, one stores."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from monitor import outbox, rows
from monitor.engine import Profile, Reading
from monitor.models import Origin, Project, Session

SESSIONS = rows.Table(Session)


class EventRow(Struct):
    """The columns of `Event`, without the cost of a model for each of a thousand."""

    session_id: int
    seq: int
    key: str
    revision: str
    type: str
    step: int
    data: dict[str, Any]
    reading: Reading | None
    profile: Profile | None
    search: str


_EVENT_COLUMNS = ", ".join(EventRow.__struct_fields__)
# Lists travel as JSON, since psycopg writes arrays in Python.
_LOCK = f"""
    SELECT {SESSIONS.columns} FROM monitor_session
    WHERE project_id = %s AND key = ANY(ARRAY(SELECT jsonb_array_elements_text(%s)))
    ORDER BY id FOR NO KEY UPDATE
"""
_KNOWN = """
    SELECT key, revision FROM jsonb_array_elements_text(%s) AS wanted, LATERAL (
        SELECT key, revision, seq FROM monitor_event WHERE session_id = %s AND key = wanted
        OFFSET 0  -- Keeps this a lookup by id, however short the planner expects sessions to be.
    ) known ORDER BY seq
"""
_INSERT = f"""
    INSERT INTO monitor_event ({_EVENT_COLUMNS})
    SELECT {_EVENT_COLUMNS} FROM jsonb_populate_recordset(NULL::monitor_event, %s)
"""


def sessions_lock(project: Project, keys: list[str], origin: Origin) -> list[Session]:
    """Creates those that are new. `keys` are sorted."""
    wanted = [project.pk, rows.as_json(keys)]
    found = rows.fetch(_LOCK, wanted) if len(keys) == 1 else []
    if not found:
        # Creating before locking, each in a fixed order, is what rules out deadlocks.
        fresh = [Session(project=project, key=key, origin=origin) for key in keys]
        Session.objects.bulk_create(fresh, ignore_conflicts=True)
        found = rows.fetch(_LOCK, wanted)
    sessions = [SESSIONS.load(row) for row in found]
    for session in sessions:
        session.project = project
    return sessions


def events_known(session: Session, ids: set[str]) -> list[tuple[str, str]]:
    """The id and revision of each stored event among `ids`, oldest first."""
    if not (ids and session.event_count):
        return []
    return rows.fetch(_KNOWN, [rows.as_json(ids), session.pk])


def events_store(session: Session, events: list[EventRow], *, since: Sequence[Any]) -> bool:
    """Saves the events, and what they changed in the session since its snapshot.

    Returns whether its outbox holds anything to send, which spares most hooks a look there.
    """
    update, params = SESSIONS.update(session, since)
    both = f"WITH stored AS ({_INSERT}) {update} RETURNING {outbox.HAS_MAIL}"
    [(has_mail,)] = rows.fetch(both, [rows.as_json(events), *params], is_large=True)
    return bool(has_mail)
