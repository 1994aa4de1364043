"""A session with its subagents, and theirs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db import connection
from django.db.models import FloatField, Func, TextField

from monitor.models import Session

MAX_DEPTH = 20
TOKENS = "input_tokens + output_tokens + cache_read_tokens + cache_write_tokens"
LINES = "lines_added + lines_removed"
_FAMILIES = """
    WITH RECURSIVE family (head, id, project_id, key) AS (
        SELECT id, id, project_id, key FROM monitor_session own WHERE id = ANY(%s)
        UNION
        SELECT family.head, child.id, child.project_id, child.key
        FROM family, LATERAL (
            SELECT id, project_id, key FROM monitor_session
            WHERE project_id = family.project_id AND parent_key = family.key AND parent_key <> ''
            OFFSET 0  -- Keeps this an index lookup, however many rows the planner expects.
        ) child
    )
"""
_TOTALS = f"""{_FAMILIES}
    SELECT head, count(*) - 1,
        sum({TOKENS})::bigint,
        sum(cost), sum(unpriced_tokens)::bigint,
        sum(lines_added)::bigint, sum(lines_removed)::bigint,
        min(health) FILTER (WHERE member.id <> head),
        count(*) FILTER (
            WHERE member.id <> head AND state IN ('stuck', 'degraded') AND activity <> 'ended'
        )
    FROM family, LATERAL (SELECT * FROM monitor_session WHERE id = family.id OFFSET 0) member
    GROUP BY head
"""  # noqa: S608


class Total(Func):
    """For a query: the sum of `columns` over the family that a session's id heads."""

    output_field = FloatField()
    template = f"""({_FAMILIES.replace("ANY(%s)", "%(expressions)s")}
        SELECT sum((SELECT %(columns)s FROM monitor_session member WHERE id = family.id))
        FROM family
    )"""  # noqa: S608


class Person(Func):
    """For a query: who started the family of the session with this id."""

    output_field = TextField()
    template = f"""(
        WITH RECURSIVE line AS (
            SELECT 0 AS height, project_id, parent_key, own.user
            FROM monitor_session own WHERE id = %(expressions)s
            UNION ALL
            SELECT height + 1, parent.project_id, parent.parent_key, parent.user
            FROM line JOIN monitor_session parent
                ON parent.project_id = line.project_id AND parent.key = line.parent_key
            WHERE height < {MAX_DEPTH}
        )
        SELECT line.user FROM line ORDER BY line.user = '', height DESC LIMIT 1
    )"""  # noqa: S608


@dataclass(frozen=True)
class Totals:
    """Tokens, cost and lines include the session's own. The rest is about its subagents alone."""

    subagents: int
    tokens: int | None
    cost: float | None
    unpriced_tokens: int
    lines_added: int
    lines_removed: int
    lowest_health: float | None
    in_trouble: int


class Branch(NamedTuple):
    depth: int
    session: Session


def totals(sessions: Iterable[Session]) -> dict[int, Totals]:
    with connection.cursor() as cursor:
        cursor.execute(_TOTALS, [[session.pk for session in sessions]])
        return {head: Totals(*figures) for head, *figures in cursor.fetchall()}


def totals_of(session: Session) -> Totals:
    return totals([session])[session.pk]


def member_ids(root: Session) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(f"{_FAMILIES} SELECT id FROM family", [[root.pk]])  # noqa: S608
        return [pk for (pk,) in cursor.fetchall()]


def ancestors(session: Session) -> Iterator[Session]:
    """From the parent upwards, as far as they are stored."""
    for _ in range(MAX_DEPTH):
        if not session.parent_key:
            return
        relatives = Session.objects.filter(project=session.project_id).defer("engine_state")
        if not (parent := relatives.filter(key=session.parent_key).first()):
            return
        yield (session := parent)


def head(session: Session) -> Session:
    """The topmost of the session and its ancestors that has events, usually the root."""
    return [session, *(each for each in ancestors(session) if each.event_count)][-1]


def name(head: Session) -> str:
    """The key of the family's root, which may not be stored yet."""
    return head.parent_key or head.key


def tree(root: Session, limit: int) -> list[Branch]:
    """Up to `limit` of the family, each followed by its children, worst first."""
    query = f"""{_FAMILIES}
        SELECT * FROM monitor_session WHERE id IN (SELECT id FROM family) AND id <> %s
        ORDER BY rank, id LIMIT %s"""  # noqa: S608
    members = list(Session.objects.raw(query, [[root.pk], root.pk, limit]))
    shown = {member.key for member in members}
    children: defaultdict[str, list[Session]] = defaultdict(list)
    for member in members:
        children[member.parent_key if member.parent_key in shown else root.key].append(member)

    def walk(session: Session, depth: int) -> Iterator[Branch]:
        yield Branch(depth, session)
        for child in children[session.key]:
            yield from walk(child, depth + 1)

    return list(walk(root, 0))
