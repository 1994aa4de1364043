from django.db import models
from django.utils import timezone

from monitor.engine.detectors import DETECTORS
from monitor.models.sessions import Session


class Source(models.TextChoices):
    """Who wrote an injection, most urgent first."""

    OPERATOR = "operator"
    REFLECTION = "reflection"
    PEER = "peer"
    FACT = "fact"
    BUDGET = "budget"
    PROTOCOL = "protocol"
    SKILL = "skill"
    LENS = "lens"


class Status(models.TextChoices):
    PENDING = "pending", "Waiting for review"
    QUEUED = "queued"
    SENT = "sent", "Sent, unconfirmed"
    DELIVERED = "delivered"
    DISMISSED = "dismissed"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    RECORDED = "recorded", "Recorded only"
    WITHHELD = "withheld"


class Injection(models.Model):
    """One text meant for an agent, whatever wrote it."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="injections", db_index=False)
    source = models.CharField(max_length=20, choices=Source)
    topic = models.CharField(max_length=50, blank=True)  # Of one topic, only the newest is sent.
    text = models.TextField()
    resumes = models.BooleanField(default=False)  # It may restart an agent that has stopped.
    status = models.CharField(max_length=10, choices=Status)
    reason = models.CharField(max_length=200, blank=True)  # Why it has this status.
    author = models.CharField(max_length=250, blank=True)
    step = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    sent_step = models.PositiveIntegerField(null=True)
    delivered_at = models.DateTimeField(null=True)
    # The request that carried it to a caller who sends no acknowledgements.
    batch = models.CharField(max_length=32, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["session", "status"], name="injection_session_status"),
            models.Index(
                fields=["status", "expires_at"],
                condition=models.Q(status__in=["pending", "queued"]),
                name="injection_waiting",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.source} injection {self.pk}"


class Reflection(models.Model):
    """What a detector proposed, and why. It shares its id with its row in the outbox."""

    injection = models.OneToOneField(Injection, models.CASCADE, primary_key=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="reflections", db_index=False)
    step = models.PositiveIntegerField()
    since_step = models.PositiveIntegerField()
    episode = models.PositiveIntegerField()
    detector = models.CharField(max_length=40)
    evidence = models.TextField()
    proposed_text = models.TextField()
    ignored = models.BooleanField(default=False)
    is_false_alarm = models.BooleanField(default=False)  # By an operator, after it went out.
    decided_by = models.CharField(max_length=250, blank=True)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "step", "detector"], name="reflection_unique"
            )
        ]

    def __str__(self) -> str:
        return f"{self.title} at step {self.step}"

    @property
    def title(self) -> str:
        return DETECTORS[self.detector].title

    @property
    def was_edited(self) -> bool:
        return self.injection.text != self.proposed_text

    @property
    def was_dismissed(self) -> bool:
        return self.is_false_alarm or self.injection.status == Status.DISMISSED
