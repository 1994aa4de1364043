"""Tells apart the tasks that were taken for one, and takes back what was passed on unproven."""

from django.db import migrations
from django.db.models import Exists, OuterRef, Q

from memory.skills.matching import convinces, digest, task_digest


def rekey(apps, schema_editor):
    # A redacted task is not the one that its digest was made of.
    for name in ("Skill", "Failure", "Trace"):
        rows = apps.get_model("skills", name).objects.exclude(task__contains="[redacted]")
        for task, old in rows.values_list("task", "task_digest").distinct():
            if (new := task_digest(task)) != old:
                rows.filter(task_digest=old, task=task).update(task_digest=new)
    proofs = apps.get_model("skills", "Proof").objects
    for proof in proofs.select_related("skill").iterator():
        asked, solved = proof.task, proof.skill.task
        stands = task_digest(asked) == task_digest(solved) or convinces(
            task=asked, solved=solved, similarity=1, checks=proof.checks, renamed=False
        )
        stands &= "[redacted]" not in asked + proof.tests
        # Under a key that no lookup has, a proof is kept but answers nothing.
        key = digest(task_digest(asked), proof.tests) if stands else digest(str(proof.pk))
        proofs.filter(pk=proof.pk).update(key=key)


def blame(apps, schema_editor):
    skills, failures, traces = (
        apps.get_model("skills", name).objects for name in ("Skill", "Failure", "Trace")
    )
    blamed = traces.filter(skill=OuterRef("pk"), outcome="failed")
    for failure in failures.exclude(cause__in=["empty_tests", "broken_tests"]).iterator():
        same = Q(Exists(blamed.filter(cause=failure.cause, error=failure.error)))
        if failure.cause != "timeout":
            same |= Q(solution=failure.solution)
        own = skills.filter(same, project=failure.project_id, task_digest=failure.task_digest)
        skill = own.filter(solution=failure.solution).first() or own.first()
        failures.filter(pk=failure.pk).update(skill=skill)


def forget_remedies(apps, schema_editor):
    """The next scan finds them again, in the sessions whose calls are still kept."""
    apps.get_model("skills", "Occurrence").objects.exclude(remedy=[]).update(remedy=[])
    apps.get_model("skills", "Scan").objects.all().delete()
    advice = apps.get_model("monitor", "Injection").objects.filter(source="skill", status="queued")
    advice.update(status="withdrawn", reason="Remedies are worked out again.")


class Migration(migrations.Migration):
    dependencies = [("skills", "0003_failure_skill"), ("monitor", "0001_initial")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (rekey, blame, forget_remedies)
    ]
