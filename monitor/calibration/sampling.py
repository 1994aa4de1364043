"""Draws the sessions that a calibration replays."""

from collections import Counter
from hashlib import blake2b
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from monitor.calibration.judging import RULE_DETECTORS
from monitor.models import Project, Reflection
from monitor.sessions.family import MAX_DEPTH

NEWEST = 20_000
# For failed sessions, successful ones and those only reviewed, so that none crowds out another.
SESSIONS_OF_A_KIND = 500
STEPS_OF_A_KIND = 15_000
# A session is replayed only this far, so that no piece of work outlasts the broker's patience.
SESSION_STEPS = 1_000
SESSION_EVENTS = 5_000


class SampledSession(NamedTuple):
    session_id: int
    family: int
    outcome: str


class _Row(NamedTuple):
    pk: int
    key: str
    parent_key: str
    profile_name: str
    outcome: str
    steps: int
    pruned_at: object
    reviewed: bool


def sample_draw(project: Project, profile_name: str) -> tuple[list[SampledSession], dict[str, int]]:
    """The sample, and how many sessions were left out for each reason."""
    reviews = Reflection.objects.filter(session=OuterRef("pk")).exclude(
        Q(decided_by="") | Q(detector__in=RULE_DETECTORS)
    )
    newest = project.sessions.annotate(reviewed=Exists(reviews)).order_by("-started_at", "-pk")
    rows = {row[1]: _Row(*row) for row in newest.values_list(*_Row._fields)[:NEWEST]}
    left_out = Counter(not_drawn=max(project.sessions.count() - NEWEST, 0))
    lineages = [_lineage(row, rows) for row in rows.values() if row.steps]

    drawn: list[SampledSession] = []
    families: dict[str, int] = {}
    sessions: Counter[str] = Counter()
    steps: Counter[str] = Counter()
    # In the order of a hash, which is as good as random and draws the same sample again.
    for lineage in sorted(lineages, key=lambda each: blake2b(_head(each).encode()).digest()):
        row = lineage[0]
        outcome = next((each.outcome for each in lineage if each.outcome), "")
        if row.profile_name != profile_name:
            left_out["other_profile"] += 1
        elif row.pruned_at:
            left_out["pruned"] += 1
        elif not (outcome or row.reviewed):
            left_out["no_outcome"] += 1
        elif sessions[outcome] >= SESSIONS_OF_A_KIND or steps[outcome] >= STEPS_OF_A_KIND:
            left_out["not_drawn"] += 1
        else:
            sessions[outcome] += 1
            steps[outcome] += min(row.steps, SESSION_STEPS)
            family = families.setdefault(_head(lineage), len(families))
            drawn.append(SampledSession(row.pk, family, outcome))
    return drawn, dict(+left_out)


def _lineage(row: _Row, rows: dict[str, _Row]) -> list[_Row]:
    """The session, then its ancestors."""
    lineage = [row]
    while len(lineage) <= MAX_DEPTH and (parent := rows.get(lineage[-1].parent_key)):
        lineage.append(parent)
    return lineage


def _head(lineage: list[_Row]) -> str:
    """Siblings are one family even if their parent was never stored."""
    return lineage[-1].parent_key or lineage[-1].key
