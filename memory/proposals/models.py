from django.db import models
from django.utils import timezone

from monitor.models import Project, Token

LEAST_WEIGHT = 0.3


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

    def accepted(self) -> "ProposalQuerySet":
        return self.filter(status=ProposalStatus.ACCEPTED)

    def in_inbox_order(self) -> "ProposalQuerySet":
        """Open ones first, by kind."""
        kinds = (models.When(kind=kind, then=at) for at, kind in enumerate(ProposalKind))
        decided = ~models.Q(status=ProposalStatus.PENDING)
        return self.alias(decided=decided).order_by("decided", models.Case(*kinds), "-pk")

    def skipped_rules(self) -> "ProposalQuerySet":
        """In `details`, `times` is how often history broke each, `of` how often it applied."""
        standing = self.exclude(status=ProposalStatus.DISMISSED)
        return standing.filter(kind=ProposalKind.RULE, details__times__gt=0)

    def recurring_errors(self) -> "ProposalQuerySet":
        """The `title` of each is the error."""
        standing = self.exclude(status=ProposalStatus.DISMISSED).filter(details__times__gt=0)
        return standing.filter(kind__in=[ProposalKind.TIP, ProposalKind.QUESTION])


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
    weight = models.FloatField(null=True)  # Of an accepted tip: 1 for as long as it works.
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
    def is_standing_tip(self) -> bool:
        return (self.kind, self.status) == (ProposalKind.TIP, ProposalStatus.ACCEPTED)

    @property
    def has_faded(self) -> bool:
        return self.weight is not None and self.weight < LEAST_WEIGHT

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(key for key, _ in self.examples if key))
