"""What sessions changed. Like their summaries, it outlasts the events that it came from."""

from django.db import models
from django.utils import timezone

from monitor.engine.hazards import MAIN_BRANCHES
from monitor.models.sessions import Session

MOST_OVERLAPS = 10  # Beyond these, only those in a session's own checkout are noted.
TRUNKS = sorted({*MAIN_BRANCHES, "develop", "HEAD", ""})  # These branches name no piece of work.


class FileChange(models.Model):
    """All of one session's edits to one file."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField()  # From the work folder, if it lies inside.
    location = models.TextField()  # Absolute, which tells worktrees apart.
    added = models.BigIntegerField()
    removed = models.BigIntegerField()
    step = models.PositiveIntegerField()  # Of the latest edit.
    changed_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["location", "session"], name="file_change_unique")
        ]
        indexes = [
            models.Index(fields=["session"], name="file_change_session"),
            models.Index(fields=["path", "changed_at"], name="file_change_path"),
        ]

    def __str__(self) -> str:
        return self.path


class Fate(models.TextChoices):
    MERGED = "merged", "On the main branch"
    REVERTED = "reverted"


class Commit(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="commits")
    sha = models.CharField(max_length=64, blank=True)  # As git printed it, if it did.
    subject = models.TextField()
    branch = models.TextField(blank=True)
    step = models.PositiveIntegerField()
    made_at = models.DateTimeField()
    stored_at = models.DateTimeField(default=timezone.now)
    fate = models.CharField(max_length=10, choices=Fate, blank=True)
    judged_at = models.CharField(max_length=200, blank=True)  # The main branch's commits then.

    def __str__(self) -> str:
        return self.subject


class PullRequest(models.Model):
    session = models.ForeignKey(
        Session, models.CASCADE, related_name="pull_requests", db_index=False
    )
    url = models.URLField(max_length=400)
    branch = models.TextField(blank=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "url"], name="pull_request_unique")
        ]

    def __str__(self) -> str:
        return f"#{self.number}"

    @property
    def number(self) -> str:
        return self.url.rpartition("/")[2]


class OverlapKind(models.TextChoices):
    FILE = "file", "Same file"
    CHECKOUT = "checkout", "Same checkout"  # A git command moved the other's work.
    ELSEWHERE = "elsewhere", "Same file, other checkout"


class Overlap(models.Model):
    """The first time that a session touched the work of another that was running."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    other = models.ForeignKey(Session, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=OverlapKind)
    path = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "other", "kind"], name="overlap_unique")
        ]

    def __str__(self) -> str:
        return self.path
