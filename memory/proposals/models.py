from django.db import models
from django.utils import timezone

from monitor.models import Project, Token


class ProposalKind(models.TextChoices):
    RULE = "rule"
    TIP = "tip"
    LESSON = "lesson"
    QUESTION = "question"
    ENTRY = "entry"


class ProposalStatus(models.TextChoices):
    PENDING = "pending"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def pending(self) -> "ProposalQuerySet":
        return self.filter(status=ProposalStatus.PENDING)


class Proposal(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals", db_index=False)
    kind = models.CharField(max_length=10, choices=ProposalKind)
    key = models.CharField(max_length=100)  # What it is about. Each is proposed once.
    title = models.CharField(max_length=100)
    text = models.TextField()
    note = models.TextField(blank=True)  # What the operator needs to know to decide.
    details = models.JSONField(default=dict)  # For whatever accepts its kind.
    token = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="+")  # Its writer.
    examples = models.JSONField(default=list)  # Pairs of a session's key and what was seen there.
    path = models.CharField(max_length=200, blank=True)  # The page of what it is about, or became.
    status = models.CharField(max_length=10, choices=ProposalStatus, default=ProposalStatus.PENDING)
    decided_by = models.CharField(max_length=250, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = ProposalQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "key"], name="proposal_unique")
        ]

    def __str__(self) -> str:
        return f"proposal “{self.title}”"

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(key for key, _ in self.examples if key))
