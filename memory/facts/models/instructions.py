from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory.facts.models.facts import Fact
from monitor.models import Project


class InstructionFile(models.Model):
    """CLAUDE.md or the like, as it stands on the project's branch."""

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="instruction_files", db_index=False
    )
    path = models.TextField()
    text = models.TextField()
    hosts = ArrayField(models.TextField())  # That load it, if only for work in its folder.
    hosts_at_start = ArrayField(models.TextField())
    line_marks = ArrayField(models.BigIntegerField())  # Of each line that it has or ever had.
    holding = models.PositiveIntegerField()  # Lines whose names all exist.
    unchecked = models.PositiveIntegerField()
    facts = models.ManyToManyField(Fact, related_name="files")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "path"], name="instruction_file_unique")
        ]

    def __str__(self) -> str:
        return self.path


class StaleLine(models.Model):
    file = models.ForeignKey(InstructionFile, models.CASCADE, related_name="stale_lines")
    number = models.PositiveIntegerField()
    text = models.TextField()
    reason = models.TextField()
    gone = models.JSONField()  # The fields of each `Gone` that it names.

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"
