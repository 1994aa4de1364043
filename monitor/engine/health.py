"""Health from 0 to 100, as a weighted sum of four parts."""

from math import exp, log
from typing import Literal

from msgspec.structs import astuple

from monitor.engine.profile import Profile
from monitor.engine.reading import Axes, Metrics
from monitor.engine.state import SessionState

LOOP_WINDOW = 8
BASELINE_WEIGHT = 0.05
STEERING_RISE, STEERING_FALL, STEERING_COST = 0.2, 0.005, 0.5
TREND_BAND = 0.1
# Added to every axis, so that a quiet session has an even distribution, not an undefined one.
ENTROPY_FLOOR = 0.1
_QUIET_TERM = ENTROPY_FLOOR * log(ENTROPY_FLOOR)


def count_steering(state: SessionState) -> None:
    """For an interrupt or a rejection. All that stops one decision counts once."""
    if state.steering_decision != state.decisions:
        state.steering += STEERING_RISE * (1 - state.steering)
    state.steering_decision = state.decisions


def follow_step(state: SessionState) -> None:
    state.waste_baseline += BASELINE_WEIGHT * (state.axes.tool_spam - state.waste_baseline)
    state.steering *= 1 - STEERING_FALL


def measure(state: SessionState, before: Axes, profile: Profile) -> Metrics:
    scores = [score for score in astuple(state.axes) if score is not None]
    waste = state.axes.tool_spam
    trend = waste - state.waste_baseline
    repeats = 0.0
    for trace in state.recent[-LOOP_WINDOW:]:
        if trace.repeated:
            repeats += profile.wait_cost if trace.waits else 1
    return Metrics(
        # Change alone would call a loop healthy once its axes can rise no further.
        velocity=_share(1 - max(scores) - _mean_change(before, state.axes)),
        entropy=_share(_evenness(scores)),
        loop=_share(1 - repeats / LOOP_WINDOW),
        effort=_share(1 - waste - trend / 4),
        effort_trend=_direction(trend),
        steering=_share(state.steering),
    )


def combine(parts: Metrics, *, steering: bool = True) -> float:
    total = 0.3 * parts.velocity + 0.2 * parts.entropy + 0.2 * parts.loop + 0.3 * parts.effort
    return round(100 * total * (1 - STEERING_COST * parts.steering * steering), 1)


def rounded(scores: Axes) -> Axes:
    return Axes(*[score and _thousandths(score) for score in astuple(scores)])


def _mean_change(before: Axes, after: Axes) -> float:
    change = (after.tool_spam - before.tool_spam) + (after.loop_risk - before.loop_risk)
    if after.token_burn is None:
        return change / 2
    return (change + after.token_burn - (before.token_burn or 0)) / 3


def _evenness(scores: list[float]) -> float:
    """1 when all scores are equal, falling towards 0 as one symptom takes over."""
    total = weighted_logs = 0.0
    for score in scores:
        weight = score + ENTROPY_FLOOR
        total += weight
        weighted_logs += weight * log(weight) if score else _QUIET_TERM
    entropy = log(total) - weighted_logs / total
    return (exp(entropy) - 1) / (len(scores) - 1)


def _direction(trend: float) -> Literal["rising", "stable", "falling"]:
    if abs(trend) <= TREND_BAND:
        return "stable"
    return "rising" if trend > 0 else "falling"


def _thousandths(value: float) -> float:
    """As `round(value, 3)`, which goes by way of decimal digits at several times the cost."""
    return (value * 1000 + 0.5) // 1 / 1000


def _share(value: float) -> float:
    return 1.0 if value >= 1 else _thousandths(value) if value > 0 else 0.0
