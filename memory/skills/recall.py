"""The fast path: one statement finds an answer that needs no run, and records the hit."""

from typing import Any, NamedTuple

from django.db import connection

from memory.skills.attempts import TOPIC, Attempt
from memory.skills.models import Outcome
from monitor import live

_PASSED_THESE_TESTS = """
    SELECT skill.*, proof.solution AS answer
    FROM skills_proof proof JOIN skills_skill skill ON skill.id = skill_id WHERE key = %(key)s
"""
_SOLVED_THIS_TASK = """
    SELECT *, solution AS answer FROM skills_skill WHERE task_digest = %(digest)s
"""
_RECALL = """
    WITH found AS (
        SELECT id, answer, task_digest FROM ({}) known
        WHERE project_id = %(project)s AND retired_at IS NULL AND NOT EXISTS (
            SELECT FROM skills_failure failure WHERE failure.skill_id = known.id
                AND failure.task_digest IN (known.task_digest, %(digest)s)
        )
        ORDER BY pattern_id IS DISTINCT FROM id, weight DESC, id DESC LIMIT 1
    ), traced AS (
        INSERT INTO skills_trace (
            project_id, skill_id, task, task_digest, model, author, session_id,
            outcome, cause, error, tools, duration_ms, created_at
        )
        SELECT %(project)s, id, %(task)s, %(digest)s, %(model)s, %(author)s, %(session)s,
            %(outcome)s, '', '', ARRAY['cache'],
            %(elapsed)s + 1000 * extract(epoch FROM clock_timestamp() - statement_timestamp()),
            statement_timestamp()
        FROM found
    )
    SELECT id, answer, task_digest = %(digest)s, EXISTS (
        SELECT FROM skills_failure WHERE project_id = %(project)s AND task_digest = %(digest)s
    ) FROM found
"""


class Recalled(NamedTuple):
    skill_id: int
    solution: str
    is_exact: bool
    has_failures: bool


def skill_recall(attempt: Attempt) -> Recalled | None:
    values: dict[str, Any] = {
        "project": attempt.project.pk,
        "key": attempt.key,
        "digest": attempt.task_digest,
        "task": attempt.stored_task,
        "model": attempt.model,
        "author": attempt.author,
        "session": attempt.session and attempt.session.pk,
        "outcome": str(Outcome.HIT if attempt.tests else Outcome.RECALLED),
        "elapsed": attempt.elapsed_ms,
    }
    with connection.cursor() as cursor:
        known = _PASSED_THESE_TESTS if attempt.tests else _SOLVED_THIS_TASK
        cursor.execute(_RECALL.format(known), values)
        if not (row := cursor.fetchone()):
            return None
    live.changed(attempt.project.pk, TOPIC)
    return Recalled(*row)
