"""The sessions that were told against those held out, by intention to treat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from monitor.evidence import estimates
from monitor.evidence.estimates import Estimate, Finding
from monitor.evidence.models import Participant
from monitor.evidence.sequences import Observation
from monitor.evidence.settling import participants_settle
from monitor.evidence.strategy import FOLLOWING_CALLS
from monitor.models import Outcome, Reflection

# `OFFSET 0` keeps each step an index lookup, however many rows the planner expects.
_FAMILIES = """
    WITH RECURSIVE member (participant, project_id, key, is_root) AS (
        SELECT id, project_id, family, true FROM evidence_participant WHERE id = ANY(%(ids)s)
        UNION
        SELECT participant, member.project_id, child.key, false
        FROM member, LATERAL (
            SELECT key FROM monitor_session
            WHERE project_id = member.project_id AND parent_key = member.key AND parent_key <> ''
            OFFSET 0
        ) child
    ), family AS (
        SELECT participant,
            coalesce(bool_or(activity = 'ended') FILTER (WHERE is_root), every(activity = 'ended'))
                AS ended,
            max(nullif(outcome, '')) FILTER (WHERE is_root) AS outcome,
            sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens) AS tokens,
            bool_or(intervened) AS intervened
        FROM member, LATERAL (
            SELECT *, EXISTS (
                SELECT FROM monitor_injection
                WHERE session_id = session.id AND source = 'operator' AND sent_at IS NOT NULL
            ) AS intervened
            FROM monitor_session session
            WHERE project_id = member.project_id AND key = member.key OFFSET 0
        ) session
        GROUP BY participant
        -- A root that has since named a parent is no longer the unit that was drawn.
        HAVING NOT bool_or(is_root AND parent_key <> '')
    )
    SELECT entry.holdout, entry.held_out, family.ended,
        CASE WHEN judged_step = after_step + %(calls)s OR fired.activity = 'ended' OR family.ended
            THEN changed END,
        coalesce(family.outcome, fired.outcome), tokens::float, intervened
    FROM family
    JOIN evidence_participant entry ON entry.id = participant
    JOIN monitor_reflection ON injection_id = entry.reflection_id
    JOIN monitor_session fired ON fired.id = session_id
"""


class Unit(NamedTuple):
    """A root session with its subagents."""

    share: float
    held_out: bool
    ended: bool
    changed: bool | None
    outcome: str
    tokens: float | None
    intervened: bool


@dataclass(frozen=True)
class Arm:
    sessions: int
    running: int
    successes: int
    failures: int
    unknown_outcomes: int
    interventions: int


@dataclass(frozen=True)
class Arms:
    told: Arm
    held_out: Arm


@dataclass(frozen=True)
class Estimates:
    strategy_change: Estimate
    success: Estimate
    tokens: Estimate


@dataclass(frozen=True)
class Comparison:
    arms: Arms
    estimates: Estimates
    warnings: list[str]


def compare(firings: QuerySet[Reflection], share: float) -> Comparison:
    """Over the families whose first firing is among `firings`. `share` is the one now in force."""
    participants_settle(firings)
    units = _units(firings)

    def observed(measure: Callable[[Unit], float | None]) -> list[Observation]:
        values = ((unit, measure(unit)) for unit in units)
        return [Observation(u.share, u.held_out, value) for u, value in values if value is not None]

    def differs(measure: Callable[[Unit], float | None]) -> bool:
        finding = estimates.of_rate(observed(measure), share).finding
        return finding in (Finding.HIGHER, Finding.LOWER)

    succeeded = observed(lambda unit: unit.outcome == Outcome.SUCCESS if unit.outcome else None)
    spent = observed(lambda unit: unit.tokens if unit.ended and unit.tokens else None)
    warnings = []
    if differs(lambda unit: not unit.outcome if unit.ended else None):
        warnings.append("More outcomes are unknown in one arm, which may bias the success rates.")
    if differs(lambda unit: unit.intervened):
        warnings.append("Operators wrote to more sessions in one arm, which is part of the effect.")
    return Comparison(
        arms=Arms(*(_arm([u for u in units if u.held_out == arm]) for arm in (False, True))),
        estimates=Estimates(
            strategy_change=estimates.of_rate(observed(lambda unit: unit.changed), share),
            success=estimates.of_rate(succeeded, share),
            tokens=estimates.of_amount(spent, share),
        ),
        warnings=warnings,
    )


def _units(firings: QuerySet[Reflection]) -> list[Unit]:
    ids = Participant.objects.filter(reflection__in=firings).values_list("pk", flat=True)
    with connection.cursor() as cursor:
        cursor.execute(_FAMILIES, {"ids": list(ids), "calls": FOLLOWING_CALLS})
        return [Unit(*row) for row in cursor.fetchall()]


def _arm(units: Sequence[Unit]) -> Arm:
    return Arm(
        sessions=len(units),
        running=sum(not unit.ended and not unit.outcome for unit in units),
        successes=sum(unit.outcome == Outcome.SUCCESS for unit in units),
        failures=sum(unit.outcome == Outcome.FAILURE for unit in units),
        unknown_outcomes=sum(unit.ended and not unit.outcome for unit in units),
        interventions=sum(unit.intervened for unit in units),
    )
