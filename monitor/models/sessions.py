from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.fields.json import KeyTransform
from django.urls import reverse
from django.utils import timezone

from monitor.engine.events import MAX_ID_LENGTH
from monitor.engine.ledger import Tally, Tokens
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.engine.reading import State
from monitor.models.oversight import Mode, Oversight
from monitor.models.projects import Project


class Origin(models.TextChoices):
    LIVE = "live"
    OTLP = "otlp", "OTLP"
    IMPORT = "import"
    DEMO = "demo"


class Activity(models.TextChoices):
    WORKING = "working"
    IDLE = "idle"
    WAITING = "waiting"
    SILENT = "silent"
    ERROR = "error", "API error"
    ENDED = "ended"


class Session(Oversight):
    """One run of one agent, with a summary of its events that ingest keeps current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sessions", db_index=False)
    key = models.CharField(max_length=MAX_ID_LENGTH)
    # Not a foreign key, as a subagent's events may arrive before its parent's.
    parent_key = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    # The token that reports it, and so gets its injections.
    sender = models.ForeignKey(
        "monitor.Token", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )

    title = models.TextField(blank=True)
    host = models.TextField(blank=True)
    agent = models.TextField(blank=True)
    model = models.TextField(blank=True)
    user = models.TextField(blank=True)
    machine = models.TextField(blank=True)
    cwd = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    commit = models.TextField(blank=True)

    profile_name = models.CharField(max_length=20, default=DEFAULT_PROFILE.name)
    profile = models.JSONField(null=True)  # The snapshot that scored the latest event.
    engine_state = models.BinaryField(default=b"")
    event_count = models.PositiveIntegerField(default=0)
    steps = models.PositiveIntegerField(default=0)
    turns = models.PositiveIntegerField(default=0)
    interrupts = models.PositiveIntegerField(default=0)
    rejections = models.PositiveIntegerField(default=0)
    just_rejected = models.BooleanField(default=False)
    health = models.FloatField(null=True)
    state = models.CharField(max_length=10, blank=True, choices=[(s.value, s.value) for s in State])
    axes = models.JSONField(default=dict)
    recent_health = ArrayField(models.SmallIntegerField(), default=list)
    trouble = models.TextField(blank=True)  # The evidence for a stuck or degraded state.
    rank = models.SmallIntegerField(default=0)  # Lower is more in need of a person.

    lines_added = models.BigIntegerField(default=0)
    lines_removed = models.BigIntegerField(default=0)
    edit_step = models.PositiveIntegerField(default=0)  # The latest that edited code.
    commit_step = models.PositiveIntegerField(default=0)
    checks = models.JSONField(default=list)  # The latest run of each: command, step, passed.
    needs_recount = models.BooleanField(default=False)  # Its totals predate some of these.

    context = models.BigIntegerField(null=True)  # The tokens that its latest reply read.
    peak_context = models.BigIntegerField(null=True)
    cached_until = models.DateTimeField(null=True)  # When the provider forgets that context.
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    cache_read_tokens = models.BigIntegerField(null=True)
    cache_write_tokens = models.BigIntegerField(null=True)
    cost = models.FloatField(null=True)  # In US dollars, for the tokens that have a price.
    reported_cost = models.FloatField(null=True)  # The host's own total, with subagents.
    unpriced_tokens = models.BigIntegerField(default=0)
    worked_seconds = models.FloatField(default=0)
    budget_notices = ArrayField(models.TextField(), default=list)

    mode = models.CharField(max_length=10, choices=Mode, blank=True)  # Empty for the project's.
    snoozed_until = models.DateTimeField(null=True, blank=True)

    holdout = models.FloatField(default=0)  # The share in force when its family's arm was drawn.
    held_out = models.BooleanField(default=False)  # In the control group: detectors stay silent.
    lost_events = models.PositiveIntegerField(default=0)  # That its host could not send or keep.
    pruned_at = models.DateTimeField(null=True)  # Retention has removed its events from before it.

    activity = models.CharField(max_length=10, choices=Activity, default=Activity.WORKING)
    activity_since = models.DateTimeField(default=timezone.now)
    abandoned = models.BooleanField(default=False)  # Ended by Cogneti, not by its host.
    awaited = ArrayField(models.TextField(), default=list)  # The approvals with no answer yet.
    api_error = models.TextField(blank=True)  # What ended its latest turn, if the API did.
    wait_reported = models.BooleanField(default=False)
    outcome = models.CharField(max_length=10, blank=True)
    started_at = models.DateTimeField(default=timezone.now)
    last_event_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="session_key_unique")
        ]
        indexes = [
            models.Index(fields=["rank", "-id"], name="session_worst_first"),
            models.Index(
                fields=["id"], condition=models.Q(needs_recount=True), name="session_to_recount"
            ),
            models.Index(fields=["activity"], name="session_activity"),
            models.Index(
                fields=["project", "parent_key"],
                condition=~models.Q(parent_key=""),
                name="session_children",
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.key

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])

    @property
    def tokens(self) -> Tokens | None:
        """None while the host has reported no usage."""
        if self.input_tokens is None:
            return None
        counts = (self.output_tokens, self.cache_read_tokens, self.cache_write_tokens)
        return Tokens(self.input_tokens, *(count or 0 for count in counts))

    @tokens.setter
    def tokens(self, tokens: Tokens) -> None:
        self.input_tokens, self.output_tokens = tokens.input, tokens.output
        self.cache_read_tokens, self.cache_write_tokens = tokens.cache_read, tokens.cache_write

    @property
    def tally(self) -> Tally:
        return Tally(self.turns, self.interrupts, self.rejections, self.just_rejected)

    @tally.setter
    def tally(self, tally: Tally) -> None:
        self.turns, self.interrupts, self.rejections, self.just_rejected = tally

    @property
    def total_tokens(self) -> int | None:
        return sum(self.tokens) if self.tokens else None

    @property
    def interventions(self) -> int:
        return self.interrupts + self.rejections

    @property
    def outcome_is_from_git(self) -> bool:
        return bool(self.outcome) and hasattr(self, "verdicts") and not self.verdicts.stated

    @property
    def in_trouble(self) -> bool:
        return self.state in (State.STUCK, State.DEGRADED)

    @property
    def has_ended(self) -> bool:
        return self.activity == Activity.ENDED

    @property
    def can_be_told(self) -> bool:
        return self.origin in (Origin.LIVE, Origin.DEMO)

    @property
    def mode_in_force(self) -> str:
        return self.mode or self.project.mode

    @property
    def is_snoozed(self) -> bool:
        return bool(self.snoozed_until and self.snoozed_until > timezone.now())


class Event(models.Model):
    """One cleaned event, with the reading that it gave. Only OTLP ever takes rows back."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    seq = models.PositiveIntegerField()  # From 1, in the order of commit.
    key = models.CharField(max_length=MAX_ID_LENGTH)
    revision = models.CharField(max_length=64, blank=True)
    type = models.CharField(max_length=20)
    step = models.PositiveIntegerField()  # Calls so far, this one included.
    data = models.JSONField()
    reading = models.JSONField(null=True)
    profile = models.JSONField(null=True)  # Set on the first event that a profile scored.
    search = models.TextField(blank=True)

    class Meta:
        indexes = [
            GinIndex(
                fields=["search"],
                opclasses=["gin_trgm_ops"],
                condition=~models.Q(search=""),
                name="event_search",
            ),
            models.Index(
                KeyTransform("reply_key", "data"),
                condition=models.Q(type="usage"),
                name="event_reply_key",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["session", "seq"], name="event_seq_unique"),
            models.UniqueConstraint(fields=["session", "key", "revision"], name="event_key_unique"),
            models.UniqueConstraint(
                fields=["session", "step"],
                condition=models.Q(type="tool_call"),
                name="event_step_unique",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.seq}"


class PrunedEvent(models.Model):
    """The id of a removed event that had no time, which alone can tell that it comes again."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="pruned", db_index=False)
    key = models.CharField(max_length=MAX_ID_LENGTH)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="pruned_key_unique")]

    def __str__(self) -> str:
        return self.key
