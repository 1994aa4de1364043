"""Adds up how one profile did over many sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from monitor.calibration.judging import Score

Z = 1.96  # For 95% intervals.


class Case(NamedTuple):
    """One replayed session, with a score for each candidate."""

    family: int
    outcome: str
    troubled: bool
    sound: bool
    steps: int
    has_usage: bool
    scores: Sequence[Score]

    @property
    def succeeded(self) -> bool:
        return self.outcome == "success"


@dataclass(frozen=True)
class SessionShare:
    """`count` sessions out of `of`, with a 95% interval."""

    count: int
    of: int
    share: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.count:,} of {self.of:,}"

    @property
    def percent(self) -> str:
        return percent(self.share)

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


@dataclass(frozen=True)
class ReplayFigures:
    """A figure is null when no session could tell it."""

    caught: SessionShare | None
    false_alarms: SessionShare | None
    dismissed_again: SessionShare | None
    false_reflections: int
    false_per_session: float | None
    false_per_1000_steps: float | None
    undecided_sessions: int
    steps_saved_at_most: int | None
    tokens_saved_at_most: int | None


def figures_of(cases: Sequence[Case], picks: Sequence[int]) -> ReplayFigures:
    """`picks` names the candidate that scores each case."""
    scored = [(case, case.scores[pick]) for case, pick in zip(cases, picks, strict=True)]
    troubled = [(case, score) for case, score in scored if case.troubled]
    good = [(case, score) for case, score in scored if case.succeeded]
    # These are known only because a false alarm was raised, so they can be no part of a rate.
    dismissed = [(case, score) for case, score in scored if case.sound and not case.succeeded]
    false = sum(score.false for _, score in good)
    steps = sum(case.steps for case, _ in good)
    tokens = [score.tokens_saved for case, score in troubled if case.has_usage]
    return ReplayFigures(
        caught=_share([(case.family, score.caught) for case, score in troubled]),
        false_alarms=_share([(case.family, score.false > 0) for case, score in good]),
        dismissed_again=_share([(case.family, score.false > 0) for case, score in dismissed]),
        false_reflections=sum(score.false for _, score in scored),
        false_per_session=round(false / len(good), 4) if good else None,
        false_per_1000_steps=round(1000 * false / steps, 2) if steps else None,
        undecided_sessions=sum(score.undecided > 0 and not score.false for _, score in good),
        steps_saved_at_most=sum(score.steps_saved for _, score in troubled) if troubled else None,
        tokens_saved_at_most=sum(tokens) if tokens else None,
    )


def percent(share: float) -> str:
    return f"{100 * share:.{1 if share < 0.1 else 0}f}".removesuffix(".0") + "%"


def _share(hits: list[tuple[int, bool]]) -> SessionShare | None:
    """Wilson's interval. Relatives tend to agree, so a family weighs as one observation."""
    if not hits:
        return None
    count = sum(hit for _, hit in hits)
    share, weight = count / len(hits), Z**2 / len({family for family, _ in hits})
    centre = (share + weight / 2) / (1 + weight)
    reach = sqrt(share * (1 - share) * weight + weight**2 / 4) / (1 + weight)
    low, high = max(centre - reach, 0), min(centre + reach, 1)
    return SessionShare(count, len(hits), round(share, 4), round(low, 4), round(high, 4))
