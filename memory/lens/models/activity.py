"""What sessions were shown, the habits seen in them, and when each cycle last ran."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from memory.text.cleaning import NAME_LENGTH
from monitor.engine.events import MAX_ID_LENGTH
from monitor.models import Injection, Project, Session


class Showing(models.Model):
    """Records that a session was shown entries. With an injection, it counts once that is sent."""

    class Occasion(models.TextChoices):
        START = "start"  # Of a context: what was shown earlier is gone from it.
        READ = "read"
        PROMPT = "prompt"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    session_key = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    agent = models.CharField(max_length=NAME_LENGTH, blank=True)
    occasion = models.CharField(max_length=10, choices=Occasion)
    injection = models.ForeignKey(Injection, models.CASCADE, null=True, related_name="+")
    entries = ArrayField(models.BigIntegerField())
    retracted = ArrayField(models.BigIntegerField(), default=list)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["project", "session_key"], name="lens_showing_session")]

    def __str__(self) -> str:
        return f"{len(self.entries)} entries at {self.occasion}"


class Sighting(models.Model):
    """One occurrence of a habit in a reply, or of a correction. The self-model counts these."""

    CORRECTION = "correction"

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    pattern = models.CharField(max_length=40)
    example = models.TextField()
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.pattern


class Cycle(models.Model):
    """When a recurring piece of work was last done, or handed out as a prompt."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=20)
    agent = models.CharField(max_length=NAME_LENGTH, blank=True)
    ran_at = models.DateTimeField()
    injection = models.ForeignKey(Injection, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "agent"], name="lens_cycle_unique")
        ]

    def __str__(self) -> str:
        return self.name
