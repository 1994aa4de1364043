from datetime import datetime
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce, Extract, Greatest, Least, Power
from django.urls import reverse
from django.utils import timezone

from memory.changelog import BaseChange
from memory.lens.rules import strength
from memory.lens.rules.kinds import LESSONS, OPEN_STAGES, EntryKind, Stage
from memory.lens.rules.replies import HIGH_CONFIDENCE
from memory.lens.rules.strength import FADED, Curve
from memory.text.cleaning import NAME_LENGTH
from monitor.engine.events import MAX_ID_LENGTH
from monitor.models import Project, Token, TokenRole

KINDS = [(kind.value, kind.label) for kind in EntryKind]
_MOST_HALVINGS = 500.0  # Postgres raises an error where Python would round to zero.


class Outcome(models.TextChoices):
    RIGHT = "right"
    WRONG = "wrong"


class EntryQuerySet(models.QuerySet["Entry"]):
    def seen_by(self, agent: str) -> Self:
        return self.filter(Q(agent="") | Q(agent__iexact=agent))

    def reaching(self, token_id: int | None) -> Self:
        """Those for a session of this token: what others wrote, only once it is accepted."""
        return self.filter(Q(waits=False) | Q(writer=token_id, writer__isnull=False))

    def open_to(self, token: Token | None) -> Self:
        """Those that a caller may read and change. Only an agent's token is held to its own."""
        return self.reaching(token.pk) if token and token.role == TokenRole.AGENT else self

    def weighed(self) -> Self:
        """Adds `weight`, which is `Entry.strength` for the database to filter and sort by."""
        age = Extract(Value(timezone.now()) - F("level_at"), "epoch")
        halvings = Coalesce(age / F("half_life") / 86400.0, 0.0, output_field=models.FloatField())
        weight = F("level") * Power(0.5, Least(Greatest(halvings, 0.0), _MOST_HALVINGS))
        return self.alias(weight=weight)

    def strongest_first(self, *within: str) -> Self:
        return self.weighed().order_by(*within, "-weight", "-pk")

    def at_stage(self, *stages: Stage) -> Self:
        asleep = Q(progress__in=OPEN_STAGES, dormant_at__lte=timezone.now(), pinned=False)
        awake = Q(progress__in=stages) & ~asleep
        return self.filter(awake | asleep if Stage.DORMANT in stages else awake)

    def servable(self) -> Self:
        """Those that an agent may be shown."""
        shown = self.filter(kind__in=LESSONS) | self.at_stage(*OPEN_STAGES)
        return shown.weighed().filter(Q(weight__gte=FADED) | Q(pinned=True), pruned=False)

    def faded(self) -> Self:
        return self.weighed().filter(Q(weight__lt=FADED), pinned=False, pruned=False)

    def to_check(self) -> Self:
        return self.filter(kind=EntryKind.DECISION, outcome="", confidence__gte=HIGH_CONFIDENCE)


class Entry(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=40)  # Its id for agents, which an import keeps.
    kind = models.CharField(max_length=10, choices=KINDS)
    text = models.TextField()
    terms = ArrayField(models.TextField(), default=list)
    domain = models.CharField(max_length=NAME_LENGTH, blank=True)
    agent = models.CharField(max_length=NAME_LENGTH, blank=True)  # Blank: the whole project's.
    confidence = models.FloatField(null=True)  # As stated, if it was.
    # Not a foreign key, as a lesson outlives the session that taught it.
    session_key = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    source = models.TextField(blank=True)
    writer = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="+")  # An agent's.
    waits = models.BooleanField(default=False)  # For an operator. Only its writer gets it so far.
    vouched = models.BooleanField(default=True)  # An operator wrote or accepted it.
    created_at = models.DateTimeField(default=timezone.now)

    level = models.FloatField()
    level_at = models.DateTimeField()
    half_life = models.FloatField(null=True)
    reinforcements = models.PositiveIntegerField(default=1)
    pinned = models.BooleanField(default=False)
    pruned = models.BooleanField(default=False)
    # Since it was last strengthened. A critic is a correcting session, a token, or "".
    failures = models.PositiveIntegerField(default=0)
    critics = ArrayField(models.TextField(), default=list)
    conflicts = models.ManyToManyField("self")
    related = models.ManyToManyField("self")

    progress = models.CharField(max_length=10, blank=True)  # A curiosity's stage, when awake.
    dormant_at = models.DateTimeField(null=True)
    latest_evidence = models.TextField(blank=True)
    evidence_at = models.DateTimeField(null=True)
    answer = models.ForeignKey("self", models.SET_NULL, null=True, related_name="questions")
    outcome = models.CharField(max_length=5, choices=Outcome, blank=True)

    objects = EntryQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="lens_entry_key_unique"),
            models.CheckConstraint(condition=Q(level__range=(0, 1)), name="lens_entry_level"),
        ]
        indexes = [models.Index(fields=["project", "kind"], name="lens_entry_kind")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    def get_absolute_url(self) -> str:
        return reverse("lens:entry", args=[self.project_id, self.key])

    @property
    def curve(self) -> Curve:
        return Curve(self.level, self.level_at, self.half_life)

    @property
    def strength(self) -> float:
        return self.curve.at(timezone.now())

    @property
    def fades_at(self) -> datetime | None:
        return self.curve.fades_at

    @property
    def leaves_at(self) -> datetime | None:
        """When time alone takes it out of the lens: a question may fall dormant first."""
        return self.fades_at and min(self.fades_at, self.dormant_at or self.fades_at)

    @property
    def stage(self) -> Stage | None:
        if self.progress in OPEN_STAGES and not self.pinned and self.dormant_at:
            return Stage.DORMANT if self.dormant_at <= timezone.now() else Stage(self.progress)
        return Stage(self.progress) if self.progress else None

    @property
    def status(self) -> str:
        if self.pruned or self.pinned:
            return "pruned" if self.pruned else "pinned"
        return "faded" if self.strength < FADED else "live"

    @property
    def needs_check(self) -> bool:
        confident = (self.confidence or 0) >= HIGH_CONFIDENCE
        return self.kind == EntryKind.DECISION and confident and not self.outcome

    def set_strength(self, level: float, at: datetime, base_days: float) -> None:
        days = strength.half_life(base_days, self.kind, self.reinforcements)
        self.level, self.level_at, self.half_life = level, at, None if self.pinned else days


class EntryAction(models.TextChoices):
    ADDED = "added"
    ACCEPTED = "accepted"
    IMPORTED = "imported"
    REPEATED = "repeated", "Added again"
    STRENGTHENED = "strengthened"
    WEAKENED = "weakened"
    CORRECTED = "corrected", "Weakened by a correction"
    PRUNED = "pruned"
    RESTORED = "restored"
    PINNED = "pinned"
    UNPINNED = "unpinned"
    RETIMED = "retimed", "Half-life changed"
    EVOLVED = "evolved", "Evidence"
    RESOLVED = "resolved"
    PARKED = "parked"
    REVIVED = "revived"


class Change(BaseChange):
    """One step of an entry's history, with the curve that its strength followed from then."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="history")
    action = models.CharField(max_length=15, choices=EntryAction)
    text = models.TextField(blank=True)
    level = models.FloatField(null=True)  # Unknown for what happened before an import.
    half_life = models.FloatField(null=True)

    class Meta:
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return f"{self.action} at {self.created_at}"
