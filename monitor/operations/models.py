"""What workers and beat report of themselves. Both tables stay small, and may be lost."""

from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models

REPORT_SECONDS = 5
SILENCE = timedelta(seconds=4 * REPORT_SECONDS)  # After this, a process counts as dead.


class Process(models.Model):
    """A worker or a beat. One that is stopped in good order takes its row away."""

    class Role(models.TextChoices):
        WORKER = "worker"
        BEAT = "beat"

    id = models.UUIDField(primary_key=True)
    role = models.CharField(max_length=10, choices=Role)
    host = models.TextField()
    pid = models.PositiveIntegerField()
    queues = ArrayField(models.TextField(), default=list)
    running = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.role} {self.pid} on {self.host}"


class Job(models.Model):
    """The last run of one task, and its last failure."""

    name = models.TextField(primary_key=True)
    finished_at = models.DateTimeField()
    seconds = models.FloatField()
    failed_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name
