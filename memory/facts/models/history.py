from django.db import models

from memory.changelog import BaseChange
from memory.facts.models.facts import Fact
from monitor.models import Project, Token


class FactAction(models.TextChoices):
    ADDED = "added"
    REPEATED = "repeated", "Written again"
    ANCHORED = "anchored", "Anchors changed"
    VERIFIED = "verified"
    REFUTED = "refuted"
    UNDECIDED = "undecided", "No longer decidable"
    HELD = "held", "Held for review"
    ACCEPTED = "accepted"
    REQUESTED = "requested", "Retraction requested"
    DECLINED = "declined", "Retraction declined"
    RETRACTED = "retracted"
    SUPERSEDED = "superseded"
    RESTORED = "restored"


class Change(BaseChange):
    """One entry in a fact's change log. The entry for a retraction is also its receipt."""

    fact = models.ForeignKey(Fact, models.CASCADE, related_name="changes")
    action = models.CharField(max_length=12, choices=FactAction)
    token = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="fact_changes")
    reason = models.TextField(blank=True)
    evidence = models.JSONField(default=list)  # Lines of text.
    commit = models.CharField(max_length=64, blank=True)
    spread_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    earlier_claim = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"{self.actor} {self.action} fact {self.fact_id}"


class RetractionRequest(models.Model):
    """A retraction past its token's quota, until an operator decides."""

    fact = models.OneToOneField(Fact, models.CASCADE, related_name="request")
    change = models.OneToOneField(Change, models.CASCADE, related_name="+")
    supersedes = models.BooleanField(default=False)
    successor = models.ForeignKey(Fact, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"request to retract fact {self.fact_id}"


class Tally(models.Model):
    """A project's facts by status, for each minute in which that changed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    minute = models.DateTimeField()
    verified = models.PositiveIntegerField()
    active = models.PositiveIntegerField()
    refuted = models.PositiveIntegerField()
    saved_tokens = models.BigIntegerField()  # What the refuted ones would add to a full load.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "minute"], name="tally_unique")]

    def __str__(self) -> str:
        return f"tally at {self.minute}"
