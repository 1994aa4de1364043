from django.db import models
from django.utils import timezone

from monitor.models.sessions import Session


class Outcome(models.TextChoices):
    SUCCESS = "success"
    FAILURE = "failure"


class Verdicts(models.Model):
    """Each source's word on a session's outcome, kept once any but its host has spoken."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True)
    by_operator = models.CharField(max_length=10, choices=Outcome, blank=True)
    by_report = models.CharField(max_length=10, choices=Outcome, blank=True)
    by_host = models.CharField(max_length=10, choices=Outcome, blank=True)
    by_git = models.CharField(max_length=10, choices=Outcome, blank=True)  # Merged or reverted.
    reported_at = models.DateTimeField(default=timezone.now)
    reported_step = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.in_force or "unknown"

    @property
    def in_force(self) -> str:
        return self.stated or self.by_git

    @property
    def stated(self) -> str:
        return self.by_operator or self.by_report or self.by_host
