import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from memory.facts.checking.verdicts import Claim, Finding, Result, Status
from monitor.engine.events import MAX_ID_LENGTH
from monitor.models import Project

# A writer may name any other section.
SECTIONS = {
    "general": "General",
    "adrs": "Decisions",
    "conventions": "Conventions",
    "known_issues": "Known issues",
    "incidents": "Incidents",
    "tech_debt": "Technical debt",
    "failed_attempts": "Failed attempts",
}


class Cause(models.TextChoices):
    """Why a fact is refuted."""

    CODE = "code", "Refuted"
    RETRACTED = "retracted"
    SUPERSEDED = "superseded"


class FactQuerySet(models.QuerySet["Fact"]):
    def unretracted(self) -> "FactQuerySet":
        """Neither retracted nor superseded, so that verification decides their status."""
        return self.filter(retraction=None)

    def servable(self) -> "FactQuerySet":
        return self.unretracted().filter(held_for=None)


class Fact(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="facts", db_index=False)
    section = models.CharField(max_length=50, default="general")
    text = models.TextField()
    details = models.JSONField(default=dict)  # The fields of a decision record or an incident.
    key = models.CharField(max_length=32)  # The same for a repeat of the text.
    search = models.TextField()
    author = models.CharField(max_length=250)
    session_key = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    origin = models.CharField(max_length=600, blank=True)  # For an import: CLAUDE.md:12.
    node_id = models.CharField(max_length=100, blank=True)  # Its id in an imported store.
    repeats = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    stored_claim = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=1)  # Of the anchors.

    # The verdict on the project's branch, and the commit that it belongs to.
    status = models.CharField(
        max_length=10, choices=[(s.value, s.value) for s in Status], default=Status.ACTIVE.value
    )
    cause = models.CharField(max_length=10, choices=Cause, blank=True)
    findings = models.JSONField(default=list)
    note = models.TextField(blank=True)
    commit = models.CharField(max_length=64, blank=True)
    status_since = models.DateTimeField(default=timezone.now)
    # Its writer's work has not reached the branch yet. Until then, the branch does not refute it.
    pending_until = models.DateTimeField(null=True)

    retraction = models.ForeignKey("facts.Change", models.SET_NULL, null=True, related_name="+")
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="supersedes")
    # The retracted fact that this one seems to reword. It is not served until that is reviewed.
    held_for = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    depends_on = models.ManyToManyField("self", symmetrical=False, related_name="dependents")

    objects = FactQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["project"], condition=models.Q(cause="retracted"), name="fact_retracted"
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="fact_key_unique"),
            models.CheckConstraint(
                condition=models.Q(status="REFUTED", cause__gt="")
                | (models.Q(cause="") & ~models.Q(status="REFUTED")),
                name="fact_refuted_has_cause",
            ),
        ]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("facts:fact", args=[self.project_id, self.pk])

    @property
    def claim(self) -> Claim:
        return msgspec.convert(self.stored_claim, Claim)

    @claim.setter
    def claim(self, claim: Claim) -> None:
        self.stored_claim = msgspec.to_builtins(claim)

    @property
    def evidence(self) -> list[Finding]:
        return msgspec.convert(self.findings, list[Finding])

    @property
    def why_refuted(self) -> str:
        if self.retraction:
            return self.retraction.reason
        return "; ".join(str(each) for each in self.evidence if each.result == Result.CONTRADICTED)

    @property
    def section_name(self) -> str:
        return SECTIONS.get(self.section, self.section)

    @property
    def is_pending(self) -> bool:
        return bool(self.pending_until and not self.retraction_id)

    @property
    def is_held(self) -> bool:
        return bool(self.held_for_id and not self.retraction_id)


class Exposure(models.Model):
    """A session was given a fact."""

    fact = models.ForeignKey(Fact, models.CASCADE, related_name="exposures", db_index=False)
    # Not a foreign key, as a session may read before its first event arrives.
    session_key = models.CharField(max_length=MAX_ID_LENGTH, db_index=True)
    read_at = models.DateTimeField(default=timezone.now)
    step = models.PositiveIntegerField(default=0)
    corrected_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["fact", "session_key"], name="exposure_unique")
        ]

    def __str__(self) -> str:
        return f"{self.session_key} read fact {self.fact_id}"
