"""An entry's strength as exponential decay. It is computed on read, so no job has to run."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from memory.lens.rules.kinds import EntryKind

DEFAULT = 0.7
FADED = 0.15  # A weaker entry is left out of the lens.
REWARD = 0.15
PENALTY = 0.25
REPEAT = 0.1
FAILURES_TO_PRUNE = 3
VAGUE_PENALTY = 0.03  # For each entry shown, of a correction that touches none.
VOUCHED_FLOOR = 0.4  # Only time and operators take an operator's entry lower.
_LEAST = 0.05
_SHELTER = 0.2
_SLOWING = 0.3
_MOST_SLOWING = 10
_OVERRIDE_SLOWING = 3  # A guardrail that works is seldom mentioned again.
DAY = timedelta(days=1)


class Curve(NamedTuple):
    level: float
    since: datetime
    half_life: float | None  # In days. A pinned entry has none.

    def at(self, moment: datetime) -> float:
        if self.half_life is None or moment <= self.since:
            return self.level
        return self.level * math.pow(0.5, (moment - self.since) / DAY / self.half_life)

    @property
    def fades_at(self) -> datetime | None:
        if self.half_life is None:
            return None
        return self.since + DAY * self.half_life * math.log2(max(self.level / FADED, 1))


def half_life(base_days: float, kind: str, reinforcements: int) -> float:
    slowing = min(1 + _SLOWING * (reinforcements - 1), _MOST_SLOWING)
    return base_days * slowing * (_OVERRIDE_SLOWING if kind == EntryKind.OVERRIDE else 1)


def raised(strength: float, step: float = REWARD) -> float:
    return min(strength + step, 1.0)


def lowered(strength: float, penalty: float = PENALTY, *, sheltered: bool = False) -> float:
    """A sheltered entry loses less and less, and is never pushed out of the lens."""
    if sheltered:
        return strength - min(penalty, max(strength - _SHELTER, 0) / 2)
    return max(strength - penalty, min(strength, _LEAST))
