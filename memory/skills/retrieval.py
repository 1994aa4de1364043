"""Finds skills and failures with a similar task. They are candidates until tests confirm them."""

from typing import NamedTuple

import numpy as np
from django.db.models import Case, F, QuerySet, When

from memory.skills import matching
from memory.skills.attempts import Attempt
from memory.skills.models import Failure, Proof, Skill
from memory.skills.sandbox.verdict import FAULTS_OF_TESTS
from memory.text import tfidf

MAX_CANDIDATES = 5
MAX_AVOID = 5
_NEWEST_FAILURES = 5000


class Candidate(NamedTuple):
    skill: Skill
    similarity: float


def active_skills(attempt: Attempt) -> QuerySet[Skill]:
    return Skill.objects.filter(project=attempt.project, retired_at=None)


def same_task(attempt: Attempt) -> list[Skill]:
    skills = active_skills(attempt).filter(task_digest=attempt.task_digest)
    patterns_first = Case(When(pattern=F("pk"), then=0), default=1)
    return list(skills.order_by(patterns_first, "-weight", "-pk")[:MAX_CANDIDATES])


def similar(attempt: Attempt, at_least: float) -> list[Candidate]:
    """Skills of other tasks, closest first, each preceded by its group's pattern."""
    others = active_skills(attempt).exclude(task_digest=attempt.task_digest)
    if not (rows := list(others.values_list("pk", "terms", "weight"))):
        return []
    ids, documents, weights = zip(*rows, strict=True)
    scores = tfidf.similarities(attempt.terms, documents)
    proven = Proof.objects.filter(tests_digest=matching.digest(attempt.tests), skill__in=others)
    same_tests = np.isin(ids, list(proven.values_list("skill", flat=True)))
    scores[same_tests] = np.maximum(scores[same_tests], matching.SAME_TESTS)
    # Closeness counts for more than weight: a weight can at most halve a score.
    ranks = np.where(scores >= at_least, scores * (1 + np.array(weights)) + same_tests, 0)
    best = [index for index in np.argsort(-ranks, kind="stable")[:MAX_CANDIDATES] if ranks[index]]
    skills = others.select_related("pattern").in_bulk([ids[index] for index in best])
    candidates: dict[str, Candidate] = {}
    for index in best:
        if found := skills.get(ids[index]):
            for skill in (found.pattern, found):
                if skill and not skill.retired_at and skill.task_digest != attempt.task_digest:
                    candidate = Candidate(skill, float(scores[index]))
                    candidates.setdefault(skill.solution_digest, candidate)
    return list(candidates.values())


def _telling_failures(attempt: Attempt) -> QuerySet[Failure]:
    """Leaves out failures caused by faulty tests, as their solutions may be right."""
    return Failure.objects.filter(project=attempt.project).exclude(cause__in=FAULTS_OF_TESTS)


def own_failures(attempt: Attempt) -> list[Failure]:
    failures = _telling_failures(attempt).filter(task_digest=attempt.task_digest)
    return list(failures.order_by("-last_at")[:MAX_AVOID])


def failures_to_avoid(attempt: Attempt) -> list[Failure]:
    """This task's own, newest first, and then those of the closest tasks."""
    found = own_failures(attempt)
    failures = _telling_failures(attempt)
    others = failures.exclude(task_digest=attempt.task_digest).order_by("-last_at")
    if len(found) < MAX_AVOID and (rows := others.values_list("pk", "terms")[:_NEWEST_FAILURES]):
        ids, documents = zip(*rows, strict=True)
        scores = tfidf.similarities(attempt.terms, documents)
        order = np.argsort(-scores, kind="stable")[: MAX_AVOID - len(found)]
        best = [ids[index] for index in order if scores[index] >= matching.RELATED]
        found += sorted(failures.filter(pk__in=best), key=lambda each: best.index(each.pk))
    return found
