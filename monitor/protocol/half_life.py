"""Fits `adherence = initial * 2 ** (-age / half_life)`, where age is rounds since a reload."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Only the latest rounds count, so that the fit follows a protocol or a model that has changed.
WINDOW = 1000
MIN_ROUNDS = 30
MIN_GROUPS = 6
MIN_IMPERFECT_ROUNDS = 5
_NORMAL_QUANTILE = 1.959964  # For 95%.
_MAX_RATE = 5.0
_PRIOR_ROUNDS = 0.1  # What all sessions together count for in one session's baseline.

Floats = NDArray[np.float64]


class Sample(NamedTuple):
    session: int
    cycle: int  # The same for a session's rounds from one reload to the next.
    age: int
    adherence: float


class Fit(NamedTuple):
    initial: float
    rate: float  # Adherence is multiplied by exp(-rate) each round.
    margin: float  # Half the width of the rate's 95% interval.

    @property
    def half_life(self) -> float:
        return _half_life(self.rate)

    @property
    def interval(self) -> tuple[float, float]:
        """It ends at infinity if the data do not rule out that there is no decay."""
        return _half_life(self.rate + self.margin), _half_life(self.rate - self.margin)

    def expected(self, age: float) -> float:
        return min(1.0, self.initial * math.exp(-self.rate * age))


def fit(samples: Sequence[Sample]) -> Fit | None:
    """None when there is too little data.

    The curve is the one whose errors sum to zero, both plainly and weighted by age, which assumes
    no distribution. Rounds of one session are not independent, so the interval comes from
    leaving out one session at a time, or one reload cycle at a time while sessions are few.
    """
    imperfect = sum(sample.adherence < 1 for sample in samples)
    if len(samples) < MIN_ROUNDS or imperfect < MIN_IMPERFECT_ROUNDS:
        return None
    samples = sorted(samples)
    sessions, cycles, ages, adherence = np.array(samples).T
    by_session = len(set(sessions)) >= MIN_GROUPS
    keys = sessions[:, None] if by_session else np.column_stack([sessions, cycles])
    groups = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    size = int(groups.max()) + 1
    if size < MIN_GROUPS:
        return None

    levels, columns = np.unique(ages, return_inverse=True)
    bases, sums = np.zeros((2, size + 1, len(levels)))
    np.add.at(bases, (groups + 1, columns), _baselines(samples))
    np.add.at(sums, (groups + 1, columns), adherence)
    # Row 0 holds all the data, and each later row all but one group.
    bases, sums = bases.sum(0) - bases, sums.sum(0) - sums
    # A slope needs adherence at two ages, unless all of it is lost in the first round.
    has_slope = (sums > 1e-9).sum(1) > 1
    if list(levels[:2]) == [0, 1]:
        has_slope |= (sums[:, 0] > 1e-9) & (bases[:, 1] > 1e-9)
    if not has_slope.all():
        return None

    rates = _rates(levels, bases, sums)
    initial = adherence.sum() / np.exp(-rates[0] * ages).sum()
    error = math.sqrt((size - 1) * rates[1:].var())
    return Fit(float(initial), float(rates[0]), _student_quantile(size - 1) * error)


def _baselines(samples: Sequence[Sample]) -> list[float]:
    """For each round in order, how well its session does just after later reloads.

    A drop brings a reload, so old ages come mostly from strong sessions, and would hide some of
    the decay unless held to their own standard. Earlier rounds cannot set that standard, as they
    decided whether this age was reached.
    """
    fresh = [sample.adherence for sample in samples if not sample.age]
    usual = sum(fresh) / len(fresh) if any(fresh) else 1.0
    later = defaultdict[int, tuple[float, float]](lambda: (usual * _PRIOR_ROUNDS, _PRIOR_ROUNDS))
    baselines = []
    for sample in reversed(samples):
        total, rounds = later[sample.session]
        baselines.append(total / rounds)
        if not sample.age:
            later[sample.session] = total + sample.adherence, rounds + 1
    return baselines[::-1]


def _rates(ages: Floats, bases: Floats, sums: Floats) -> Floats:
    """For each row, by bisection, the rate that gives the observed adherence-weighted mean age."""
    observed = sums @ ages / sums.sum(1)
    low, high = np.full(len(sums), -_MAX_RATE), np.full(len(sums), _MAX_RATE)
    for _ in range(32):
        middle = (low + high) / 2
        exponents = np.where(bases > 0, -middle[:, None] * ages, -np.inf)
        weights = bases * np.exp(exponents - exponents.max(1, keepdims=True))
        too_slow = weights @ ages / weights.sum(1) > observed
        low, high = np.where(too_slow, middle, low), np.where(too_slow, high, middle)
    return np.asarray((low + high) / 2)


def _student_quantile(freedom: int) -> float:
    """The Cornish-Fisher expansion: within 0.01 of Student's t from 5 degrees of freedom up."""
    z = _NORMAL_QUANTILE
    return (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
    )


def _half_life(rate: float) -> float:
    return math.log(2) / rate if rate > 1e-6 else math.inf
