"""Runs submitted solutions against their tests, and stores each as a skill or a failure."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from memory.skills import source
from memory.skills.attempts import TOPIC, Attempt, checked, steps, trace_record
from memory.skills.clusters.recording import attempt_error_record
from memory.skills.matching import digest
from memory.skills.models import Consolidation, Failure, Outcome, Proof, Run, Skill
from memory.skills.runs import Result, Runner
from memory.skills.sandbox import Cause, Verdict
from memory.skills.sandbox.verdict import FAULTS_OF_TESTS
from monitor import live
from monitor.accounts import audit
from monitor.cleaning.values import clean_text
from monitor.lib.errors import ConflictError

NEEDS_SECRET = "It was not stored: it fails once what looks like a secret is removed."  # noqa: S105
IS_RETIRED = "This solution was retired, and stays so."


@dataclass
class Submission:
    verdict: Verdict
    remembered: bool
    skill: Skill | None = None
    note: str = ""

    def summary(self) -> dict[str, object]:
        verdict = self.verdict
        known = {"valid": verdict.valid, "checks": verdict.checks, "remembered": self.remembered}
        optional = {
            "cause": verdict.cause,
            "error": verdict.error,
            "id": self.skill and self.skill.pk,
            "note": self.note,
        }
        return {**known, **{name: value for name, value in optional.items() if value}}


def skill_submit(
    *,
    attempt: Attempt,
    runner: Runner,
    solution: str,
    path: Sequence[str] = (),
    tools: Sequence[str] = (),
    fragments: int = 0,
    context: str = "",
) -> Submission:
    """Stores a solution as a skill if it passes, and as a negative skill if not."""
    solution, path, tools = checked("solution", solution), steps(path), [*steps(tools), "sandbox"]
    result = runner.check(task=attempt.task, solution=solution, tests=attempt.tests)
    verdict, kept = result.verdict, source.without_secrets(solution)
    skills = Skill.objects.filter(project=attempt.project, task_digest=attempt.task_digest)
    if not verdict.valid:
        failure_record(
            attempt=attempt,
            solution=kept,
            result=result,
            skill=skills.filter(solution_digest=digest(kept)).first(),
            tools=tools,
            fragments=fragments,
            context=context,
        )
        return Submission(verdict, result.remembered)
    # What is stored must be what was proven.
    if kept != solution:
        redacted = runner.check(task=attempt.task, solution=kept, tests=attempt.tests)
        if not redacted.verdict.valid:
            trace_record(attempt, Outcome.PASSED, tools=tools)
            return Submission(verdict, result.remembered, note=NEEDS_SECRET)
    with transaction.atomic():
        skill, _ = skills.get_or_create(
            solution_digest=digest(kept),
            defaults=attempt.provenance | {"terms": attempt.terms, "solution": kept, "path": path},
        )
        proof_record(attempt=attempt, skill=skill, solution=kept, result=result)
        # Weaker tests do not undo the failures that the same code had before.
        Failure.objects.filter(
            project=attempt.project, task_digest=attempt.task_digest, solution=kept
        ).exclude(cause__in=[*FAULTS_OF_TESTS, Cause.TIMEOUT]).update(skill=skill)
        trace_record(attempt, Outcome.PASSED, tools=tools, skill_id=skill.pk)
    return Submission(verdict, result.remembered, skill, IS_RETIRED if skill.retired_at else "")


def proof_record(*, attempt: Attempt, skill: Skill, solution: str, result: Result) -> None:
    proof = Proof(
        skill=skill,
        key=attempt.key,
        task=attempt.stored_task,
        tests=source.without_secrets(attempt.tests),
        tests_digest=digest(attempt.tests),
        solution=solution,
        checks=result.verdict.checks,
        duration_ms=result.verdict.duration_ms,
    )
    Proof.objects.bulk_create([proof], ignore_conflicts=True)
    # If this very run failed before, the machine was to blame.
    Failure.objects.filter(project=attempt.project, run_digest=result.digest).delete()


@transaction.atomic
def failure_record(
    *,
    attempt: Attempt,
    solution: str,
    result: Result,
    skill: Skill | None,
    tools: Sequence[str],
    fragments: int = 0,
    context: str = "",
) -> None:
    verdict = result.verdict
    blamed = skill.pk if skill and verdict.is_final and not verdict.faults_the_tests else None
    failure, is_new = Failure.objects.get_or_create(
        project=attempt.project,
        task_digest=attempt.task_digest,
        run_digest=result.digest,
        defaults=attempt.provenance
        | {"terms": attempt.terms, "solution": solution, "context": clean_text(context)}
        | {"cause": verdict.cause, "error": verdict.error, "fragments": fragments},
    )
    if not is_new:
        Failure.objects.filter(pk=failure.pk).update(count=F("count") + 1, last_at=timezone.now())
    if blamed:
        Failure.objects.filter(pk=failure.pk).update(skill=blamed)
    cause, error = str(verdict.cause), verdict.error
    trace_record(attempt, Outcome.FAILED, tools=tools, skill_id=blamed, cause=cause, error=error)
    attempt_error_record(attempt=attempt, cause=cause, error=error)


@transaction.atomic
def failure_forget(*, failure: Failure, actor: audit.Actor) -> None:
    """Lets the solution be tried again, as when its tests depend on chance or the clock."""
    audit.record(
        actor,
        "forgot",
        failure,
        project=failure.project,
        detail=failure.task,
        session=failure.session,
    )
    Run.objects.filter(project=failure.project, digest=failure.run_digest).delete()
    failure.delete()
    live.changed(failure.project_id, TOPIC)


@transaction.atomic
def skill_retire(*, skill: Skill, actor: audit.Actor, reason: str) -> Skill:
    """No lookup returns it again. Its history stays."""
    reason = clean_text(reason).strip()
    active = Skill.objects.filter(pk=skill.pk, retired_at=None)
    changes = {"retired_at": timezone.now(), "retired_by": str(actor), "retired_because": reason}
    if not active.update(**changes, pattern=None):
        raise ConflictError(f"Skill {skill.pk} is already retired.")
    skill.members.update(pattern=None)
    return _changed(skill, actor, "retired", reason)


@transaction.atomic
def skill_restore(*, skill: Skill, actor: audit.Actor) -> Skill:
    retired = Skill.objects.filter(pk=skill.pk, retired_at__isnull=False)
    if not retired.update(retired_at=None, retired_by="", retired_because=""):
        raise ConflictError(f"Skill {skill.pk} is not retired.")
    return _changed(skill, actor, "restored")


def _changed(skill: Skill, actor: audit.Actor, action: str, detail: str = "") -> Skill:
    Consolidation.objects.filter(project=skill.project_id).update(traces=0)
    audit.record(actor, action, skill, project=skill.project, detail=detail)
    live.changed(skill.project_id, TOPIC)
    skill.refresh_from_db()
    return skill
