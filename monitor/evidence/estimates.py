"""What a sample says about one measure, in figures and as a finding."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, expm1, log

from monitor.evidence.sequences import Contrast, Observation, Sample

# An interval that holds zero and stays within ten points, or about 10%, settles the question.
NEGLIGIBLE = 0.1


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
    size = abs(contrast.effect)
    if size > contrast.margin + 1e-9:  # Arms that are all alike differ by rounding alone.
        return Estimate(Finding.HIGHER if contrast.effect > 0 else Finding.LOWER, *sizes, 0)
    if size + contrast.margin <= NEGLIGIBLE:
        return Estimate(Finding.NEGLIGIBLE, *sizes, 0)
    deciding = max(size, NEGLIGIBLE - size)
    more = max(1, contrast.more_for(deciding, share)) if fills_both else None
    return Estimate(Finding.UNCLEAR, *sizes, more)
