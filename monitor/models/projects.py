import msgspec
from django.core.validators import (
    BaseValidator,
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
)
from django.db import models
from django.db.models.functions import Lower

from monitor.engine import PROFILES, Profile
from monitor.engine.detectors import DETECTORS
from monitor.models.oversight import Mode, Oversight

DISMISSALS_TO_QUIET = 4
WEEK_MINUTES = 7 * 24 * 60
# In the data folder. This, not its name, tells the demo's project from a real one.
DEMO_REPOSITORY = "demo/simulated-shop"


def _from_one_to(most: int) -> list[BaseValidator]:
    return [MinValueValidator(1), MaxValueValidator(most)]


class OnTimeout(models.TextChoices):
    SEND = "send", "Send it"
    DROP = "drop", "Drop it"


class Project(Oversight):
    name = models.CharField(
        max_length=100,
        validators=[
            RegexValidator(
                r"\A\w(?:[\w./ -]*\w)?\Z", "Use letters, digits, spaces and . / _ - in a name."
            )
        ],
    )
    repo = models.CharField("repository", max_length=1000, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.AUTO)
    review_seconds = models.IntegerField(
        "time for review (seconds)", default=300, validators=_from_one_to(24 * 3600)
    )
    on_timeout = models.CharField(
        "if nobody reviews it", max_length=10, choices=OnTimeout, default=OnTimeout.SEND
    )
    advice = models.JSONField(default=dict, blank=True)  # The project's wording, by detector.
    dismissals = models.JSONField(default=dict, blank=True)  # In a row, by detector.
    holdout = models.FloatField(
        "share of sessions held out",
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
    )
    retention_days = models.IntegerField(
        "keep events for (days)", null=True, blank=True, validators=_from_one_to(36_500)
    )

    waiting_minutes = models.IntegerField(
        "alert on an approval after (minutes)", default=5, validators=_from_one_to(WEEK_MINUTES)
    )
    silent_minutes = models.IntegerField(
        "silent after (minutes)", default=10, validators=_from_one_to(WEEK_MINUTES)
    )
    abandon_minutes = models.IntegerField(
        "abandoned after (minutes)", default=360, validators=_from_one_to(WEEK_MINUTES)
    )

    # Together these make the project's profiles, and any change to them is a new version.
    thresholds = models.JSONField(default=dict, blank=True)  # Overrides, by profile name.
    rules = models.JSONField(default=list, blank=True)
    scope = models.JSONField(default=list, blank=True)
    baselines = models.JSONField(default=dict, blank=True)  # Learned from its own sessions.
    profile_version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="project_name_unique",
                violation_error_message="A project with this name already exists.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_demo(self) -> bool:
        return self.repo.endswith(f"/{DEMO_REPOSITORY}")

    @property
    def quieted_titles(self) -> list[str]:
        """Of the detectors that were muted because operators kept dismissing them."""
        quieted = (
            name for name in self.muted if self.dismissals.get(name, 0) >= DISMISSALS_TO_QUIET
        )
        return [DETECTORS[name].title for name in quieted]

    def profile(self, name: str) -> Profile:
        """The built-in profile `name` with this project's settings laid over it."""
        settings = msgspec.structs.asdict(PROFILES[name]) | self.thresholds.get(name, {})
        settings |= self.baselines.get(name, {})
        settings |= {"version": self.profile_version, "rules": self.rules, "scope": self.scope}
        return msgspec.convert(settings, Profile)
