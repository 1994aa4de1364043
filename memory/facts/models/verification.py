from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from memory.facts.checking.git import REF
from memory.facts.models.facts import Fact
from monitor.models import Project


class FactSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    branch = models.CharField(
        max_length=200,
        blank=True,
        validators=[RegexValidator(rf"\A{REF.pattern}\Z", "This is not the name of a branch.")],
        help_text="A fact's own status follows this branch. Empty means the repository's HEAD.",
    )
    retraction_quota = models.PositiveIntegerField(
        "retractions an hour",
        default=100,
        validators=[MaxValueValidator(1_000_000)],
        help_text="Past this, an agent token's retractions wait for an operator.",
    )
    briefs = models.BooleanField(
        "tell each new session of stale instructions, and of verified facts about its task",
        default=True,
    )

    # What a worker last saw of the repository.
    head = models.CharField(max_length=64, blank=True)
    seen_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)
    # The commit whose instruction files were last read, and why that failed.
    audited = models.CharField(max_length=64, blank=True, db_default="", default="")
    audit_error = models.TextField(blank=True, db_default="", default="")

    def __str__(self) -> str:
        return f"fact settings of {self.project}"

    @classmethod
    def of(cls, project: Project) -> "FactSettings":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Checkout(models.Model):
    """A commit outside the project's branch that a session has checked out, or is likely to."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    commit = models.CharField(max_length=64)
    is_due = models.BooleanField(default=True)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "commit"], name="checkout_unique")
        ]

    def __str__(self) -> str:
        return self.commit


class CheckoutVerdict(models.Model):
    checkout = models.ForeignKey(Checkout, models.CASCADE, related_name="verdicts", db_index=False)
    fact = models.ForeignKey(Fact, models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField()
    status = models.CharField(max_length=10)
    findings = models.JSONField()
    note = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["checkout", "fact", "revision"], name="checkout_verdict_unique"
            )
        ]

    def __str__(self) -> str:
        return f"fact {self.fact_id} is {self.status}"
