"""Picks a candidate for a false-alarm budget, and tests the pick on sessions it has not seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import comb, floor
from typing import NamedTuple

from monitor.calibration.candidates import CURRENT
from monitor.calibration.figures import Case
from monitor.calibration.judging import Score

FOLDS = 5
CHANCE = 0.05
# With fewer, nothing would speak against thresholds that reflect in every session.
LEAST_SUCCESSES = 5


class Choice(NamedTuple):
    best: int  # Chosen on all the cases.
    picks: list[int]  # For each case, the one chosen without its fold.
    is_clear: bool  # Whether those picks beat the current profile by more than chance.


def choose(cases: Sequence[Case], budget: float) -> Choice:
    folds, may_catch_more = _folds(cases), has_enough_successes(cases)
    by_fold = [
        _best([case for case in cases if folds[case.family] != fold], budget, may_catch_more)
        for fold in range(FOLDS)
    ]
    picks = [by_fold[folds[case.family]] for case in cases]
    best = _best(cases, budget, may_catch_more)
    return Choice(best, picks, best != CURRENT and _beats_current(cases, picks, budget))


def has_enough_successes(cases: Sequence[Case]) -> bool:
    return len({case.family for case in cases if case.succeeded}) >= LEAST_SUCCESSES


def _folds(cases: Sequence[Case]) -> dict[int, int]:
    """Stratified folds: a family stays whole, and each fold gets some of both kinds."""
    ordered = sorted(cases, key=lambda case: case.troubled)
    families = dict.fromkeys(case.family for case in ordered)
    return {family: at % FOLDS for at, family in enumerate(families)}


def _best(cases: Sequence[Case], budget: float, may_catch_more: bool) -> int:
    """The most caught within the budget, or else the fewest false alarms. The first wins a tie."""
    columns = list(zip(*(case.scores for case in cases), strict=True))
    if not columns:
        return CURRENT
    caught = [sum(score.caught for score in column) for column in columns]
    if not may_catch_more:
        caught = [min(count, caught[CURRENT]) for count in caught]
    false = [sum(score.false > 0 for score in column) for column in columns]
    good = [case for case in cases if case.succeeded]
    alarms = [sum(case.scores[at].false > 0 for case in good) for at in range(len(columns))]
    # One that only just fits here would overshoot on new sessions, so one alarm is kept spare.
    allowed = max(floor(budget * (len(good) + 1)) - 1, 0)
    if alarms[CURRENT] <= budget * len(good):
        allowed = max(allowed, alarms[CURRENT])
    return min(
        range(len(columns)), key=lambda at: (max(alarms[at], allowed), -caught[at], false[at])
    )


def _beats_current(cases: Sequence[Case], picks: list[int], budget: float) -> bool:
    def gains(measure: Callable[[Score], int]) -> Counter[int]:
        by_family: Counter[int] = Counter()
        for case, pick in zip(cases, picks, strict=True):
            by_family[case.family] += measure(case.scores[pick]) - measure(case.scores[CURRENT])
        return by_family

    caught, spared = gains(lambda score: score.caught), gains(lambda score: not score.false)
    good = [(case.scores, pick) for case, pick in zip(cases, picks, strict=True) if case.succeeded]
    now = sum(scores[CURRENT].false > 0 for scores, _ in good)
    then = sum(scores[pick].false > 0 for scores, pick in good)
    allowed = budget * len(good)
    if _is_beyond_chance(caught) and then <= max(allowed, now):
        return True
    return _is_beyond_chance(spared) and (now > max(allowed, then) or caught.total() >= 0)


def _is_beyond_chance(gains: Counter[int]) -> bool:
    """A one-sided sign test over the families in which there is a difference."""
    wins, losses = len(+gains), len(-gains)
    as_lopsided = sum(comb(wins + losses, fewer) for fewer in range(losses + 1))
    return bool(as_lopsided / 2 ** (wins + losses) <= CHANCE)
