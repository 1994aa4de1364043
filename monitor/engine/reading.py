"""What the engine says about a step."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct


class State(StrEnum):
    FOCUSED = "focused"
    DRIFTING = "drifting"
    STUCK = "stuck"
    DEGRADED = "degraded"
    RECOVERING = "recovering"


class Axes(Struct, frozen=True):
    """Seven symptoms, each from 0 (absent) to 1."""

    tool_spam: float = 0.0
    rule_violation: float = 0.0
    loop_risk: float = 0.0
    token_burn: float | None = None
    scope_creep: float = 0.0
    context_switch: float = 0.0
    approval_bypass: float = 0.0


class Metrics(Struct, frozen=True):
    """The four parts of health, each from 0 to 1 (healthiest)."""

    velocity: float
    entropy: float
    loop: float
    effort: float
    effort_trend: Literal["rising", "stable", "falling"]
    steering: float = 0.0  # How much people have had to step in lately. It lowers health.


class Pattern(Struct, frozen=True, omit_defaults=True):
    """Something that a detector is sure of, seen from step `since` on."""

    detector: str
    evidence: str
    since: int
    rules: tuple[int, ...] = ()  # Fingerprints of the rules that it is about.
    move: str = ""  # Something safe to do next, drawn from the evidence.


class Reflection(Struct, frozen=True):
    pattern: Pattern
    episode: int  # The step at which this spell of trouble began.
    earlier: int  # Reflections on the same topic already proposed in the episode.


class Reading(Struct, frozen=True):
    step: int
    health: float
    state: State
    recovered: bool  # This step ended a spell of being stuck or degraded.
    axes: Axes
    metrics: Metrics
    progress: float
    notes: tuple[str, ...]  # Why this step raised an axis.
    patterns: tuple[Pattern, ...]
    reflection: Reflection | None
    signs: tuple[str, ...] = ()  # Findings too weak to tell the agent, for the operator.
