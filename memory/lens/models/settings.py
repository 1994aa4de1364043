from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from memory.changelog import lock
from monitor.models import Project


def _between(least: float, most: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


_MINUTES = _between(1, 60 * 24 * 30)


class Settings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    half_life_days = models.FloatField(
        "half-life, in days",
        default=7,
        validators=_between(0.01, 3650),
        help_text="Reinforced entries and overrides fade more slowly.",
    )
    dormant_days = models.PositiveIntegerField(
        "days until a curiosity is dormant",
        default=14,
        validators=_between(1, 3650),
        help_text="Counted from its last evidence.",
    )
    budget = models.PositiveIntegerField(
        "size of the lens, in characters",
        default=2500,
        validators=_between(1000, 8000),
        help_text="It shares 9,000 with the protocol and facts.",
    )
    refresh_minutes = models.PositiveIntegerField(
        "refresh, in minutes",
        default=15,
        validators=_MINUTES,
        help_text="Brings working agents up to date, and warns of fading overrides.",
    )
    consolidate_minutes = models.PositiveIntegerField(
        "consolidate, in minutes",
        default=60,
        validators=_MINUTES,
        help_text="Turns what recurs across sessions into proposals.",
    )
    notes_minutes = models.PositiveIntegerField(
        "review of notes, in minutes",
        default=24 * 60,
        null=True,
        blank=True,
        validators=_MINUTES,
        help_text="Draws perceptions from the day's work. Empty is off.",
    )
    pulse_minutes = models.PositiveIntegerField(
        "curiosity pulse, in minutes",
        null=True,
        blank=True,
        validators=_MINUTES,
        help_text="One question, one small action. Empty is off; try 30.",
    )
    explore_minutes = models.PositiveIntegerField(
        "free exploration, in minutes",
        null=True,
        blank=True,
        validators=_MINUTES,
        help_text="The agent follows its own interest. Empty is off; try 150.",
    )
    prompt_idle_agents = models.BooleanField(
        "hand these prompts to an agent when it goes idle",
        default=False,
        help_text="This spends its tokens. Otherwise they wait for “cogneti lens due”.",
    )
    trusts_agents = models.BooleanField(
        "trust this project's agents",
        default=False,
        help_text="What one writes reaches all at once, and is no proposal.",
    )

    def __str__(self) -> str:
        return "the lens settings"

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls.objects.filter(project=project).first() or cls(project=project)

    @classmethod
    def locked(cls, project: Project) -> Self:
        """Takes the lock that every change to the project's lens holds."""
        lock(project, "lens")
        return cls.objects.get_or_create(project=project)[0]
