"""All that the digest adds up, in one query, as a scan for each figure is several times slower."""

from datetime import date, datetime
from typing import NamedTuple

from django.db import connection

from monitor.models import TRUNKS, Project


class Sum(NamedTuple):
    total: float
    parts: int  # The sessions or branches that add to it.
    largest: list[tuple[str, float]]  # By key.


class Sums(NamedTuple):
    sessions: int
    # These three are of the whole of those sessions, whenever they began.
    whole_cost: float | None
    steps: int
    turns: int
    # In money, a subagent's part counts for its parent.
    cost: Sum
    large_context: Sum
    expired_cache: Sum
    branches: Sum
    top_branch: Sum
    interventions: Sum


def _sum(table: str, column: str) -> str:
    return f"""(
        SELECT json_build_array(coalesce(sum({column}), 0), count(*), ARRAY(
            SELECT json_build_array(key, {column}) FROM (
                SELECT key, {column} FROM {table} WHERE {column} > 0
                ORDER BY {column} DESC, key LIMIT %(listed)s
            ) largest
        )) FROM {table} WHERE {column} > 0
    )"""  # noqa: S608


_QUERY = f"""
    WITH own AS (
        SELECT id, key, coalesce(nullif(parent_key, ''), key) AS head, cost, steps, turns,
            interrupts + rejections AS interventions
        FROM monitor_session WHERE project_id = %(project)s AND last_event_at >= %(start)s
    ), spent AS (
        SELECT head, branch, spend.cost, large_context_cost, expired_cache_cost
        FROM monitor_spend spend JOIN own ON own.id = session_id
        WHERE day >= %(since)s AND spend.cost IS NOT NULL
    ), families AS (
        SELECT head AS key, sum(cost) AS cost, sum(large_context_cost) AS large_context,
            sum(expired_cache_cost) AS expired_cache
        FROM spent GROUP BY head
    ), branches AS (
        SELECT branch AS key, sum(cost) AS cost FROM spent
        WHERE branch <> ALL(%(trunks)s) GROUP BY branch
    ), top_branch AS (
        SELECT head AS key, sum(cost) AS cost FROM spent
        WHERE branch = (SELECT key FROM branches ORDER BY cost DESC, key LIMIT 1) GROUP BY head
    )
    SELECT count(*), sum(cost), coalesce(sum(steps), 0), coalesce(sum(turns), 0),
        {_sum("families", "cost")},
        {_sum("families", "large_context")},
        {_sum("families", "expired_cache")},
        {_sum("branches", "cost")},
        {_sum("top_branch", "cost")},
        {_sum("own", "interventions")}
    FROM own
"""  # noqa: S608


def sums_of(project: Project, start: datetime | None, listed: int) -> Sums:
    since = start.date() if start else date.min
    values = {"project": project.pk, "start": start or "-infinity", "since": since}
    with connection.cursor() as cursor:
        cursor.execute(_QUERY, values | {"trunks": TRUNKS, "listed": listed})
        sessions, cost, steps, turns, *sums = cursor.fetchone()
    return Sums(sessions, cost, steps, turns, *(Sum(*each) for each in sums))
