"""What a sample says about one measure, in figures and as a finding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, expm1, log, sqrt
from statistics import fmean
from typing import NamedTuple

from monitor.evidence.sequences import Contrast, Observation, Sample

# An interval that holds zero and stays within ten points, or about 10%, settles the question.
NEGLIGIBLE = 0.1
LEAST_PAIRS = 8
_Z = 1.96


class Finding(StrEnum):
    TOO_LITTLE_DATA = "too_little_data"
    UNCLEAR = "unclear"
    NEGLIGIBLE = "negligible"
    HIGHER = "higher"
    LOWER = "lower"


@dataclass(frozen=True)
class Estimate:
    finding: Finding
    told_sessions: int
    held_out_sessions: int
    more_needed: int | None = None  # Unknown while the share fills only one arm.
    told: float | None = None
    held_out: float | None = None
    effect: float | None = None
    low: float | None = None
    high: float | None = None


class Pair(NamedTuple):
    group: str  # The pairs of one group may well turn out alike.
    value: float
    baseline: float


@dataclass(frozen=True)
class Paired:
    """A mean difference with its 95% interval, for a number of pairs that was set beforehand."""

    finding: Finding
    effect: float | None = None
    low: float | None = None
    high: float | None = None


def of_pairs(pairs: Sequence[Pair], *, binary: bool) -> Paired:
    """The interval is the wider of two: with the pairs as independent, and with only the groups."""
    if len(pairs) < LEAST_PAIRS:
        return Paired(Finding.TOO_LITTLE_DATA)
    differences = [each.value - each.baseline for each in pairs]
    effect, groups = fmean(differences), defaultdict[str, float](float)
    for pair, difference in zip(pairs, differences, strict=True):
        groups[pair.group] += difference - effect
    # With one more pair each way, a few rates that all agree do not look certain.
    alone = [each - effect for each in (*differences, *((-1, 1) if binary else ()))]
    margin = max(_margin(alone), _margin(list(groups.values()))) / len(pairs)
    scale = 1 if binary else fmean(each.baseline for each in pairs)
    low, high = effect - margin, effect + margin
    finding = _finding(effect, margin, NEGLIGIBLE * scale)
    return Paired(finding, effect, *((max(-1.0, low), min(1.0, high)) if binary else (low, high)))


def rate_interval(hits: int, count: int) -> tuple[float, float]:
    """Wilson's, at 95%."""
    middle = (hits + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * sqrt(hits * (count - hits) / max(count, 1) + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, middle - margin), min(1.0, middle + margin)


def _margin(deviations: Sequence[float]) -> float:
    """Of their sum, with Student's quantile by the first terms of its series."""
    if not (freedom := len(deviations) - 1):
        return 0
    quantile = _Z + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3
    return quantile * sqrt(sum(each**2 for each in deviations) * len(deviations) / freedom)


def _finding(effect: float, margin: float, negligible: float = NEGLIGIBLE) -> Finding:
    if abs(effect) > margin + 1e-9:  # Arms that are all alike differ by rounding alone.
        return Finding.HIGHER if effect > 0 else Finding.LOWER
    return Finding.NEGLIGIBLE if abs(effect) + margin <= negligible else Finding.UNCLEAR


def of_rate(observations: Iterable[Observation], share: float) -> Estimate:
    """The effect is the difference between the arms' rates. `share` is the one now in force."""
    sample = Sample(observations)
    contrast = sample.contrast(binary=True)
    estimate = _judged(sample, contrast, share)
    if contrast is None:
        return estimate
    effect, margin = contrast.effect, contrast.margin
    low, high = max(-1.0, effect - margin), min(1.0, effect + margin)
    told, held_out = contrast.told, contrast.held_out
    return replace(estimate, told=told, held_out=held_out, effect=effect, low=low, high=high)


def of_amount(observations: Iterable[Observation], share: float) -> Estimate:
    """The effect is the relative change in the geometric mean, which no one giant can swing."""
    sample = Sample(each._replace(value=log(each.value)) for each in observations)
    contrast = sample.contrast(binary=False)
    estimate = _judged(sample, contrast, share)
    if contrast is None:
        return estimate
    effect, low, high = (expm1(contrast.effect + side * contrast.margin) for side in (0, -1, 1))
    told, held_out = exp(contrast.told), exp(contrast.held_out)
    return replace(estimate, told=told, held_out=held_out, effect=effect, low=low, high=high)


def _judged(sample: Sample, contrast: Contrast | None, share: float) -> Estimate:
    sizes, fills_both = (sample.told, sample.held_out), 1e-6 < share < 1
    if contrast is None:
        more = sample.more_to_begin(share) if fills_both else None
        return Estimate(Finding.TOO_LITTLE_DATA, *sizes, more)
    if (finding := _finding(contrast.effect, contrast.margin)) != Finding.UNCLEAR:
        return Estimate(finding, *sizes, 0)
    size = abs(contrast.effect)
    deciding = max(size, NEGLIGIBLE - size)
    more = max(1, contrast.more_for(deciding, share)) if fills_both else None
    return Estimate(Finding.UNCLEAR, *sizes, more)
