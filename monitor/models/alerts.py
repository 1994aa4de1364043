from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from monitor.models.projects import Project
from monitor.models.sessions import Session


class AlertKind(models.TextChoices):
    DEGRADED = "degraded"
    IGNORED = "ignored", "Reflections ignored twice"
    WAITING = "waiting", "Waiting too long"
    SILENT = "silent"
    ERROR = "error", "Stopped by an API error"
    BUDGET = "budget", "Near or over budget"
    REVIEW = "review", "Review pending"
    ATTENTION = "attention", "Needs a decision"
    DIGEST = "digest", "Weekly digest"


def every_kind() -> list[str]:
    return AlertKind.values


class AlertTarget(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="alert_targets")
    name = models.CharField(max_length=100)
    url = models.CharField("Apprise URL", max_length=2000)
    owner = models.CharField(
        "only the sessions of",
        max_length=200,
        blank=True,
        help_text="A person, as the fleet names them. Empty for everyone.",
    )
    kinds = ArrayField(
        models.CharField(max_length=10, choices=AlertKind),
        verbose_name="alerts",
        default=every_kind,
    )
    snoozed_until = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True, default="")  # Of its latest alert or test.

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_snoozed(self) -> bool:
        return bool(self.snoozed_until and self.snoozed_until > timezone.now())


class Alert(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="alerts")
    # The ids of all its sessions, if there are several.
    shared_by = ArrayField(models.BigIntegerField(), default=list)
    kind = models.CharField(max_length=10, choices=AlertKind)
    episode = models.CharField(max_length=64)  # A digest. One episode raises one alert.
    text = models.TextField()
    path = models.TextField()  # The page of the console that shows more.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "episode"], name="alert_once")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} in {self.project}"


class Delivery(models.Model):
    """One alert on its way to one target."""

    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        SNOOZED = "snoozed"

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    target = models.ForeignKey(AlertTarget, models.CASCADE, related_name="deliveries")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(status="pending"), name="delivery_due"
            )
        ]

    def __str__(self) -> str:
        return f"alert {self.alert_id} to {self.target}"
