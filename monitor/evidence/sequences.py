"""Compares two arms, with intervals that hold however often they are looked at.

The boundary is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and
Ramdas, "Time-uniform central limit theory and asymptotic confidence sequences".
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, log, sqrt
from typing import NamedTuple

import numpy as np

ALPHA = 0.05
LEAST_PER_ARM = 10
# Intervals are tightest at this much information, which is that of 160 sessions split evenly.
_TUNED_FOR = 40
_MIXTURE = (log(1 - 2 * log(ALPHA)) - 2 * log(ALPHA)) / _TUNED_FOR
# Added to each of the two answers in each arm, so that ten alike do not pass for certainty.
_PSEUDO_COUNT = 1


class Observation(NamedTuple):
    share: float  # Its chance of being held out.
    held_out: bool
    value: float


@dataclass(frozen=True)
class Contrast:
    told: float
    held_out: float
    error: float  # The standard error of the difference.
    information: float  # For one share, the product of the arms over their sum.

    @property
    def effect(self) -> float:
        return self.told - self.held_out

    @property
    def margin(self) -> float:
        return self.error * _boundary(self.information)

    def more_for(self, margin: float, share: float) -> int:
        """About how many more observations, drawn at `share`, bring the margin down to this."""
        information, spread = self.information, self.error * sqrt(self.information)
        while spread * _boundary(information) / sqrt(information) > margin:
            information *= 1.02
        return ceil((information - self.information) / (share * (1 - share)))


class Sample:
    """Observations count only against those of the other arm that had the same share."""

    def __init__(self, observations: Iterable[Observation]) -> None:
        by_share: defaultdict[float, tuple[list[float], ...]] = defaultdict(lambda: ([], []))
        for share, held_out, value in observations:
            by_share[share][held_out].append(value)
        self._strata = [arms for arms in by_share.values() if all(arms)]
        self.told = sum(len(told) for told, _ in self._strata)
        self.held_out = sum(len(held_out) for _, held_out in self._strata)

    def more_to_begin(self, share: float) -> int:
        """About how many more observations, drawn at `share`, give each arm enough."""
        lacking = (LEAST_PER_ARM - self.told) / (1 - share), (LEAST_PER_ARM - self.held_out) / share
        return ceil(max(0, *lacking))

    def contrast(self, *, binary: bool) -> Contrast | None:
        if min(self.told, self.held_out) < LEAST_PER_ARM:
            return None
        sizes = np.array([[len(arm) for arm in arms] for arms in self._strata])
        weights = sizes.prod(axis=1) / sizes.sum(axis=1)  # As Mantel and Haenszel weigh strata.
        values = [np.concatenate(arm) for arm in zip(*self._strata, strict=True)]
        parts = [np.repeat(weights / weights.sum() / counts, counts) for counts in sizes.T]
        variances = np.array([_variance(arm, binary) for arm in values])
        # A small arm that happens to lie off the truth often looks too uniform as well.
        variances = variances.clip(min=np.average(variances, weights=sizes.sum(axis=0)))
        error = sqrt(variances @ [arm @ arm for arm in parts])
        told, held_out = (float(part @ arm) for part, arm in zip(parts, values, strict=True))
        return Contrast(told, held_out, error, float(weights.sum()))


def _variance(values: np.ndarray, binary: bool) -> float:
    if binary:
        rate = (values.sum() + _PSEUDO_COUNT) / (len(values) + 2 * _PSEUDO_COUNT)
        return float(rate * (1 - rate))
    return float(values.var(ddof=3))  # Widened as Student's t is.


def _boundary(information: float) -> float:
    """How many standard errors to allow, where a single look would take 1.96."""
    scaled = information * _MIXTURE
    return sqrt((1 + 1 / scaled) * log((1 + scaled) / ALPHA**2))
