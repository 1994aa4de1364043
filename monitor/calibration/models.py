import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from monitor.calibration.candidates import Thresholds, meaning
from monitor.calibration.figures import Case
from monitor.calibration.judging import Score
from monitor.calibration.report import CalibrationReport, report_of
from monitor.engine import Profile
from monitor.models import Project, Session


class CalibrationStatus(models.TextChoices):
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Calibration(models.Model):
    """One replay of a project's sessions, under candidates for one of its profiles."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="calibrations")
    profile_name = models.CharField(max_length=20)
    profile = models.JSONField()  # As it stood at the start.
    candidates = models.JSONField()
    budget = models.FloatField()
    left_out = models.JSONField()  # Counts of sessions, by reason.
    status = models.CharField(
        max_length=10, choices=CalibrationStatus, default=CalibrationStatus.RUNNING
    )
    sessions = models.PositiveIntegerField()
    replayed = models.PositiveIntegerField(default=0)
    started_by = models.CharField(max_length=250)
    started_at = models.DateTimeField(default=timezone.now)
    advanced_at = models.DateTimeField(default=timezone.now)

    applied = models.CharField(max_length=100, blank=True)  # A candidate's name.
    applied_at = models.DateTimeField(null=True)
    replaced = models.JSONField(default=dict)  # The project's own thresholds before that.

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "profile_name"],
                condition=models.Q(status="running"),
                name="calibration_one_running",
            )
        ]

    def __str__(self) -> str:
        return f"calibration {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("calibration:detail", args=[self.project_id, self.pk])

    @property
    def is_running(self) -> bool:
        return self.status == CalibrationStatus.RUNNING

    @property
    def starting_profile(self) -> Profile:
        return msgspec.convert(self.profile, Profile)

    def moves(self, changes: Thresholds) -> dict[str, str]:
        """Each change in words, with what its threshold means."""
        return {f"{f}: {self.profile[f]} → {value}": meaning(f) for f, value in changes.items()}

    def report(self) -> CalibrationReport | None:
        """Every score is kept, so a reader may set another `budget` with no new replay."""
        if self.status != CalibrationStatus.DONE:
            return None
        cases = [trial.case for trial in self.trials.order_by("pk") if trial.scores]
        return report_of(cases, self.candidates, self.budget, self.left_out)


class Trial(models.Model):
    """One session of a calibration's sample. It holds numbers only, and outlives the session."""

    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="trials")
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    family = models.PositiveIntegerField()
    outcome = models.CharField(max_length=10, blank=True)
    troubled = models.BooleanField(default=False)
    sound = models.BooleanField(default=False)
    steps = models.PositiveIntegerField(default=0)
    has_usage = models.BooleanField(default=False)
    # One for each candidate. Null until it is replayed, and empty if its events had gone by then.
    scores = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"trial {self.pk}"

    @property
    def case(self) -> Case:
        scores = [Score(*each) for each in self.scores or ()]
        return Case(
            self.family, self.outcome, self.troubled, self.sound, self.steps, self.has_usage, scores
        )
