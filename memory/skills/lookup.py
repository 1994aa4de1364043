"""The symbolic cache: answers a task from what is already proven."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from memory.skills import matching, retrieval, source
from memory.skills.attempts import Attempt, trace_record
from memory.skills.errors import UnavailableError
from memory.skills.library import failure_record, proof_record
from memory.skills.models import Failure, Outcome, Skill
from memory.skills.recall import skill_recall
from memory.skills.retrieval import Candidate
from memory.skills.runs import Runner

# No further candidate is started after this.
PATIENCE_MS = 20_000
TOO_FEW_CHECKS = "It passes these tests, but they are too few to show that the task is the same."
HAS_FAILED = "It has failed other tests of the task that it was stored for, or of this one."

Match = Literal["exact", "similar", "none"]


@dataclass
class Answer:
    match: Match = "none"
    solution: str | None = None
    verified: bool = False
    skill_id: int | None = None
    avoid: list[Failure] = field(default_factory=list)
    note: str = ""


def skill_lookup(*, attempt: Attempt, runner: Runner) -> Answer:
    if known := skill_recall(attempt):
        avoid = retrieval.own_failures(attempt) if known.has_failures else []
        match: Match = "exact" if known.is_exact else "similar"
        return Answer(match, known.solution, True, known.skill_id, avoid)
    tools = ["cache"]
    answer = _tested(attempt, runner, tools) if attempt.tests else _proposed(attempt)
    if answer.verified:
        outcome = Outcome.HIT
    else:
        outcome = Outcome.UNVERIFIED if answer.solution else Outcome.MISS
    answer.avoid = retrieval.failures_to_avoid(attempt)
    trace_record(attempt, outcome, tools=tools, skill_id=answer.skill_id)
    return answer


def _proposed(attempt: Attempt) -> Answer:
    for skill in retrieval.same_task(attempt):  # Or it would have been recalled.
        return Answer("exact", skill.solution, False, skill.pk, note=HAS_FAILED)
    for skill, _ in retrieval.similar(attempt, matching.RELATED):
        return Answer("similar", skill.solution, False, skill.pk)
    return Answer()


def _tested(attempt: Attempt, runner: Runner, tools: list[str]) -> Answer:
    note, doubtful = "", None
    for skill, similarity in _candidates(attempt):
        if attempt.elapsed_ms > PATIENCE_MS:
            note = "There was no time to try every candidate. Asking again goes on."
            break
        solution = source.adapt(
            skill.solution, written_for=skill.task, task=attempt.task, tests=attempt.tests
        )
        if solution is None:
            continue
        try:
            result = runner.check(task=attempt.task, solution=solution, tests=attempt.tests)
        except UnavailableError as error:
            note = str(error)  # A later candidate may still have a remembered pass.
            continue
        verdict = result.verdict
        if not result.remembered and "sandbox" not in tools:
            tools.append("sandbox")
        if verdict.faults_the_tests:
            return Answer(note=verdict.error)
        is_exact = skill.task_digest == attempt.task_digest
        if verdict.valid:
            match: Match = "exact" if is_exact else "similar"
            convinces = is_exact or matching.convinces(
                task=attempt.stored_task,
                solved=skill.task,
                similarity=similarity,
                checks=verdict.checks,
                renamed=solution != skill.solution,
            )
            doubt = (
                HAS_FAILED if _has_failed(skill, attempt) else "" if convinces else TOO_FEW_CHECKS
            )
            if not doubt:
                proof_record(attempt=attempt, skill=skill, solution=solution, result=result)
                return Answer(match, solution, True, skill.pk)
            doubtful = doubtful or Answer(match, solution, False, skill.pk, note=doubt)
        # Failing a task that it never claimed to solve is no fault of a skill's.
        elif (is_exact or skill.proofs.filter(task=attempt.stored_task).exists()) and not (
            result.remembered and _is_recorded(attempt, result.digest)
        ):
            failure_record(
                attempt=attempt, solution=solution, result=result, skill=skill, tools=tools
            )
    return doubtful or Answer(note=note)


def _has_failed(skill: Skill, attempt: Attempt) -> bool:
    return skill.failures.filter(task_digest__in=[skill.task_digest, attempt.task_digest]).exists()


def _is_recorded(attempt: Attempt, run_digest: str) -> bool:
    failures = Failure.objects.filter(project=attempt.project, task_digest=attempt.task_digest)
    return failures.filter(run_digest=run_digest).exists()


def _candidates(attempt: Attempt) -> Iterator[Candidate]:
    yield from (Candidate(skill, 1.0) for skill in retrieval.same_task(attempt))
    yield from retrieval.similar(attempt, matching.WORTH_TRYING)
