"""Weighs skills by their traces, and promotes one pattern in each group of similar tasks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.db import connection, transaction

from memory.skills import matching, source, weights
from memory.skills.attempts import TOPIC
from memory.skills.errors import UnavailableError
from memory.skills.models import Consolidation, Outcome, Skill, Trace
from memory.skills.runs import Runner
from memory.text.tfidf import Corpus
from monitor import live
from monitor.models import Project

# Only the heaviest of a group are tried, so that the runs grow with its size and not the square.
MAX_CONTENDERS = 3
MIN_PASSES = 2
_GROUPS_PER_QUERY = 200
# Age is counted back from the newest trace, not the clock, so a second run finds the same weights.
_EVIDENCE = """
    WITH tested AS (
        SELECT skill_id, outcome <> %(failed)s AS passed, power(0.5, least(
            extract(epoch FROM max(created_at) OVER () - created_at)::float / %(half_life)s, 50
        )) AS worth
        FROM skills_trace
        WHERE project_id = %(project)s AND outcome = ANY(%(outcomes)s) AND skill_id IS NOT NULL
    )
    SELECT skill_id, count(*) FILTER (WHERE passed),
        coalesce(sum(worth) FILTER (WHERE passed), 0),
        coalesce(sum(worth) FILTER (WHERE NOT passed), 0)
    FROM tested GROUP BY skill_id
"""
_UPDATE = """
    UPDATE skills_skill SET weight = new.weight, pattern_id = new.pattern
    FROM unnest(%s::bigint[], %s::float[], %s::bigint[]) AS new (id, weight, pattern)
    WHERE skills_skill.id = new.id AND retired_at IS NULL
"""


@dataclass(slots=True)
class _WeighedSkill:
    id: int
    weight: float
    pattern: int | None
    solution_digest: str
    terms: bytes
    passes: int
    before: tuple[float, int | None]


@dataclass
class Summary:
    traces: int
    skills: int
    groups: int
    patterns: int
    changed: int
    note: str = ""


def is_due(project: Project) -> bool:
    traces = Trace.objects.filter(project=project).count()
    return traces > 0 and not Consolidation.objects.filter(project=project, traces=traces).exists()


def skills_consolidate(*, runner: Runner) -> Summary:
    project = runner.project
    traces = Trace.objects.filter(project=project).count()
    weighed = list(_weighed(project))
    groups: defaultdict[int, list[_WeighedSkill]] = defaultdict(list)
    leaders = Corpus([each.terms for each in weighed]).groups(matching.SAME_GROUP)
    for skill, leader in zip(weighed, leaders, strict=True):
        groups[leader].append(skill)
    note = _promote(list(groups.values()), runner)
    changed = [each for each in weighed if (each.weight, each.pattern) != each.before]
    with transaction.atomic(), connection.cursor() as cursor:
        columns = (
            [getattr(each, name) for each in changed] for name in ("id", "weight", "pattern")
        )
        cursor.execute(_UPDATE, list(columns))
        if not note and is_due(project):
            Consolidation(project=project, traces=traces).save()
        live.changed(project.pk, TOPIC)
    patterns = sum(each.pattern == each.id for each in weighed)
    return Summary(traces, len(weighed), len(groups), patterns, len(changed), note)


def _weighed(project: Project) -> Iterator[_WeighedSkill]:
    values = {
        "project": project.pk,
        "half_life": weights.HALF_LIFE.total_seconds(),
        "outcomes": [Outcome.PASSED.value, Outcome.HIT.value, Outcome.FAILED.value],
        "failed": Outcome.FAILED.value,
    }
    with connection.cursor() as cursor:
        cursor.execute(_EVIDENCE, values)  # type: ignore[arg-type]
        evidence = {row[0]: row[1:] for row in cursor}
    # Joined here: after a burst of new rows, Postgres would plan the join as a nested loop.
    skills = Skill.objects.filter(project=project, retired_at=None).order_by("pk")
    rows = skills.values_list("pk", "weight", "pattern", "solution_digest", "terms")
    for pk, old_weight, pattern, solution, terms in rows:
        count, passes, failures = evidence.get(pk, (0, 0, 0))
        weight = weights.weight(passes=passes, failures=failures)
        yield _WeighedSkill(
            pk, weight, pattern, solution, bytes(terms), count, (old_weight, pattern)
        )


def _promote(groups: list[list[_WeighedSkill]], runner: Runner) -> str:
    """Returns why some groups were left as they were, if any were."""
    for group in groups:
        group.sort(key=lambda each: (-each.weight, each.id))
        if len(group) == 1:
            _make_pattern(group[0], group)
    note, contested = "", (group for group in groups if len(group) > 1)
    while batch := list(islice(contested, _GROUPS_PER_QUERY)):
        ids = [each.id for group in batch for each in group]
        skills = Skill.objects.only("task", "solution").prefetch_related("proofs").in_bulk(ids)
        for group in batch:
            try:
                _settle(group, skills, runner)
            except UnavailableError as error:
                note = str(error)
    return note


def _settle(group: list[_WeighedSkill], skills: dict[int, Skill], runner: Runner) -> None:
    """Tasks that read alike may need different answers. Then the group splits by what passes."""
    contenders: dict[str, _WeighedSkill] = {}
    for each in group:
        contenders.setdefault(each.solution_digest, each)
    covered: dict[int, set[int]] = {}
    for contender in islice(contenders.values(), MAX_CONTENDERS):
        skill = skills[contender.id]
        covered[skill.pk] = {each.id for each in group if _covers(skill, skills[each.id], runner)}
        if len(covered[skill.pk]) == len(group):
            break
    left = {each.id: each for each in group}
    for pk in sorted(covered, key=lambda pk: -len(covered[pk])):
        if winner := left.get(pk):
            _make_pattern(winner, [left.pop(member) for member in covered[pk] & left.keys()])
    for each in left.values():
        _make_pattern(each, [each])


def _covers(contender: Skill, member: Skill, runner: Runner) -> bool:
    """Whether it passes all the tests that the member has passed."""
    if contender.solution == member.solution:
        return True
    for proof in member.proofs.all():
        if matching.digest(proof.tests) != proof.tests_digest:
            return False  # Redacted, so these tests cannot be run again.
        asked = {"task": proof.task, "tests": proof.tests}
        solution = source.adapt(contender.solution, written_for=contender.task, **asked)
        if solution is None or not runner.check(solution=solution, **asked).verdict.valid:
            return False
    return True


def _make_pattern(winner: _WeighedSkill, members: list[_WeighedSkill]) -> None:
    is_repeated = sum(member.passes for member in members) >= MIN_PASSES
    for member in members:
        member.pattern = winner.id if is_repeated else None
