from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from memory.skills.models.library import Provenance, Skill
from monitor.models import Project, Session


class Failure(Provenance):
    """A negative skill: a solution that failed its tests."""

    # The skill whose code this is. It is not verified for the task until the failure is forgotten.
    skill = models.ForeignKey(Skill, models.SET_NULL, null=True, related_name="failures")
    run_digest = models.CharField(max_length=32)
    terms = models.BinaryField()
    solution = models.TextField()
    cause = models.CharField(max_length=30)
    error = models.TextField()
    fragments = models.PositiveIntegerField(default=0)  # Retrieved texts that the model was given.
    context = models.TextField(blank=True)
    count = models.PositiveIntegerField(default=1)
    last_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "task_digest", "run_digest"], name="failure_unique"
            )
        ]
        indexes = [models.Index(fields=["project", "-last_at"], name="failure_newest")]

    def __str__(self) -> str:
        return f"negative skill {self.pk}"


class Occurrence(models.Model):
    """One error, of a session's tool call or of a skill attempt."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey(
        Session, models.CASCADE, null=True, related_name="errors", db_index=False
    )
    attempted_in = models.ForeignKey(Session, models.CASCADE, null=True, related_name="+")
    step = models.PositiveIntegerField(null=True)
    cluster = models.CharField(max_length=32)
    signature = models.CharField(max_length=32)  # Narrower than the cluster: names are kept.
    type = models.TextField()
    message = models.TextField()  # Normalised.
    example = models.TextField()
    subject = models.TextField()  # The call or the task.
    model = models.TextField(blank=True)
    remedy = ArrayField(models.TextField(), default=list)  # The change that got past it.
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "step"], name="occurrence_step_unique")
        ]
        indexes = [
            models.Index(fields=["project", "at"], name="occurrence_time"),
            models.Index(fields=["project", "cluster", "-at"], name="occurrence_cluster"),
            models.Index(
                fields=["project", "signature", "-at"],
                condition=~models.Q(remedy=[]),
                name="occurrence_remedied",
            ),
        ]

    def __str__(self) -> str:
        return self.example


class Scan(models.Model):
    """How many of a session's calls have been read for errors."""

    session = models.OneToOneField(
        Session, models.CASCADE, primary_key=True, related_name="error_scan"
    )
    steps = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"scan to step {self.steps}"
