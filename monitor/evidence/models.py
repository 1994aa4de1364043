from django.db import models

from monitor.engine.events import MAX_ID_LENGTH
from monitor.evidence.strategy import FOLLOWING_CALLS
from monitor.models import Project, Reflection


class Window(models.Model):
    """The calls that followed a firing, as far as they have been judged. It outlives them."""

    after_step = models.PositiveIntegerField()
    judged_step = models.PositiveIntegerField()
    calls = models.PositiveSmallIntegerField(default=0)
    different = models.PositiveSmallIntegerField(default=0)
    changed = models.BooleanField(default=False)
    resumed = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def last_step(self) -> int:
        return self.after_step + FOLLOWING_CALLS


class Chain(Window):
    """What followed one reflection: from when it was sent, or else from when it fired."""

    # Written with no lock on the session, so a constraint could fail whoever deletes reflections.
    reflection = models.OneToOneField(
        Reflection, models.CASCADE, primary_key=True, db_constraint=False
    )

    def __str__(self) -> str:
        return f"chain {self.pk}"


class Participant(Window):
    """A family in the comparison, with what followed the request that brought its first firing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    family = models.CharField(max_length=MAX_ID_LENGTH)  # The key of its root session.
    reflection = models.OneToOneField(Reflection, models.CASCADE)
    holdout = models.FloatField()
    held_out = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "family"], name="participant_unique")
        ]

    def __str__(self) -> str:
        return self.family


class Trial(models.Model):
    """What `cogneti trial` found. One with no project shows in all."""

    key = models.CharField(max_length=32, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    model = models.TextField()
    runs = models.PositiveIntegerField()
    forks = models.JSONField()
    stored_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"the trial of {self.model}"
