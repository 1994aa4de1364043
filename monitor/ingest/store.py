"""How ingest reads and writes: one statement locks and rules out repeats, and one stores."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct

from monitor import outbox
from monitor.engine import Profile, Reading
from monitor.lib import rows
from monitor.models import MOST_OVERLAPS, Origin, Project, Session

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


class FileRow(Struct):
    """The columns of `FileChange`."""

    session_id: int
    path: str
    location: str
    added: int
    removed: int
    step: int
    changed_at: datetime


class Marks(NamedTuple):
    """What would show that a session's incoming events have come before."""

    ids: Collection[str] = ()
    replies: Collection[str] = ()

    def as_params(self) -> dict[str, Any]:
        return {"ids": rows.as_json(self.ids), "replies": rows.as_json(self.replies)}


class Known(NamedTuple):
    revisions: Sequence[tuple[str, str]] = ()  # The id and revision of each, oldest first.
    copied: Collection[str] = ()  # The replies that another session of the project has counted.


class Stored(NamedTuple):
    has_mail: bool  # Its outbox holds something to send.
    may_overlap: bool  # Another running session has lately changed one of the same files.


_FILE_COLUMNS = ", ".join(FileRow.__struct_fields__)
_EVENT_COLUMNS = ", ".join(EventRow.__struct_fields__)
# Lists travel as JSON, since psycopg writes arrays in Python.
_LOCK = f"""
    SELECT {SESSIONS.columns}, false FROM monitor_session
    WHERE project_id = %s AND key = ANY(ARRAY(SELECT jsonb_array_elements_text(%s)))
    ORDER BY id FOR NO KEY UPDATE
"""
# OFFSET 0 keeps each a lookup by key, however short the planner expects sessions to be.
_SAME_IDS = """
    SELECT key, revision, seq FROM jsonb_array_elements_text(%(ids)s) AS wanted, LATERAL (
        SELECT key, revision, seq FROM monitor_event
        WHERE session_id = monitor_session.id AND key = wanted OFFSET 0
    ) known
"""
_COPIED_REPLIES = """
    SELECT wanted #>> '{}', NULL::text, NULL::int FROM jsonb_array_elements(%(replies)s) AS wanted,
    LATERAL (
        SELECT session_id FROM monitor_event WHERE type = 'usage' AND data -> 'reply_key' = wanted
        OFFSET 0
    ) copy
    WHERE session_id <> monitor_session.id AND monitor_session.project_id = (
        SELECT project_id FROM monitor_session other WHERE other.id = session_id
    )
"""
_REPEATS = f"{_SAME_IDS} UNION ALL {_COPIED_REPLIES}"
_KNOWN = f"""
    SELECT repeats.* FROM monitor_session, LATERAL ({_REPEATS}) repeats
    WHERE id = %(session)s ORDER BY seq
"""
# After a wait for the lock, the row is newer than what the subqueries see, and so proves nothing.
_LOCK_ONE = f"""
    SELECT {SESSIONS.columns}, NOT EXISTS ({_REPEATS})
        AND xmin = (SELECT xmin FROM monitor_session seen WHERE seen.id = monitor_session.id)
    FROM monitor_session WHERE project_id = %(project)s AND key = %(key)s FOR NO KEY UPDATE
"""
_INSERT = f"""
    INSERT INTO monitor_event ({_EVENT_COLUMNS})
    SELECT {_EVENT_COLUMNS} FROM jsonb_populate_recordset(NULL::monitor_event, %s)
"""
_ADD_FILES = f"""
    INSERT INTO monitor_filechange AS old ({_FILE_COLUMNS})
    SELECT {_FILE_COLUMNS} FROM jsonb_populate_recordset(NULL::monitor_filechange, %s)
    ON CONFLICT (location, session_id) DO UPDATE SET
        added = old.added + excluded.added, removed = old.removed + excluded.removed,
        step = excluded.step, changed_at = excluded.changed_at
    RETURNING path, location, changed_at
"""
_LATEST_ELSEWHERE = 50  # Changes of a path, so that one which every session edits slows no hook.
# Of a session's row: whether `peers` may find a new overlap for these files.
_MAY_OVERLAP = f"""EXISTS (
    SELECT FROM own, LATERAL (
        SELECT * FROM monitor_filechange WHERE location = own.location AND monitor_session.cwd <> ''
        UNION ALL (
            SELECT * FROM monitor_filechange WHERE path = own.path AND (
                SELECT count(*) FROM monitor_overlap WHERE session_id = monitor_session.id
            ) < {MOST_OVERLAPS}
            ORDER BY changed_at DESC LIMIT {_LATEST_ELSEWHERE}
        )
        OFFSET 0
    ) theirs
    JOIN monitor_session peer ON peer.id = theirs.session_id
    WHERE peer.project_id = monitor_session.project_id AND peer.id <> monitor_session.id
        AND peer.activity <> 'ended' AND theirs.step > peer.commit_step
        AND theirs.changed_at > own.changed_at - interval '1 day'
        AND NOT EXISTS (
            SELECT FROM monitor_overlap WHERE session_id = monitor_session.id AND other_id = peer.id
                AND (kind = 'file' OR theirs.location <> own.location
                    OR peer.machine <> monitor_session.machine OR monitor_session.cwd = '')
        )
)"""


def sessions_lock(
    project: Project, marks: Mapping[str, Marks], origin: Origin
) -> Iterator[tuple[Session, Known]]:
    """Creates those that are new. What is known of each includes what the earlier ones stored."""
    locked = _lock_one(project, marks) or _create_and_lock(project, marks, origin)
    for *values, is_all_new in locked:
        session = SESSIONS.load(values)
        session.project = project
        yield session, Known() if is_all_new else events_known(session, marks[session.key])


def _lock_one(project: Project, marks: Mapping[str, Marks]) -> list[tuple[Any, ...]]:
    if len(marks) != 1:
        return []
    [(key, own)] = marks.items()
    return rows.fetch(_LOCK_ONE, {"project": project.pk, "key": key, **own.as_params()})


def _create_and_lock(
    project: Project, keys: Collection[str], origin: Origin
) -> list[tuple[Any, ...]]:
    """Creating before locking, each in a fixed order, is what rules out deadlocks."""
    fresh = [Session(project=project, key=key, origin=origin) for key in sorted(keys)]
    Session.objects.bulk_create(fresh, ignore_conflicts=True)
    return rows.fetch(_LOCK, [project.pk, rows.as_json([*keys])])


def events_known(session: Session, marks: Marks) -> Known:
    if not (marks.replies or (marks.ids and session.event_count)):
        return Known()
    found = rows.fetch(_KNOWN, {"session": session.pk, **marks.as_params()})
    own = [(key, revision) for key, revision, seq in found if seq]
    return Known(own, {key for key, _, seq in found if not seq})


def events_store(
    session: Session, events: list[EventRow], files: list[FileRow], *, since: Sequence[Any]
) -> Stored:
    """Saves the events, and what they changed in the session since its snapshot.

    What it returns spares most hooks a look at the outbox, and at other sessions.
    """
    update, params = SESSIONS.update(session, since)
    inserts, may_overlap = f"stored AS ({_INSERT})", "false"
    if files:
        inserts, params = f"{inserts}, own AS ({_ADD_FILES})", [rows.as_json(files), *params]
        may_overlap = _MAY_OVERLAP if session.can_be_told else may_overlap
    whole = f"WITH {inserts} {update} RETURNING {outbox.HAS_MAIL}, {may_overlap}"
    return Stored(*rows.fetch(whole, [rows.as_json(events), *params], is_large=True)[0])


def files_store(files: list[FileRow]) -> None:
    rows.fetch(_ADD_FILES, [rows.as_json(files)], is_large=True)
