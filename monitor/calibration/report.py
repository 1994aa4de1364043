"""What a finished calibration says for one false-alarm budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from monitor.calibration import wording
from monitor.calibration.candidates import CURRENT, Candidate, Thresholds, meaning
from monitor.calibration.choosing import LEAST_SUCCESSES, choose, has_enough_successes
from monitor.calibration.figures import Case, ReplayFigures, figures_of

DEFAULT_BUDGET = 0.05


class Advice(StrEnum):
    CHANGE = "change"
    KEEP = "keep"
    TOO_LITTLE = "too_little_data"


@dataclass(frozen=True)
class TriedProfile:
    name: str
    changes: Thresholds
    figures: ReplayFigures

    @property
    def explanation(self) -> str:
        """The details that its name does not give."""
        if len(self.changes) == 1:
            return meaning(*self.changes)
        return ", ".join(f"{field}={value}" for field, value in self.changes.items())


@dataclass(frozen=True)
class CalibrationReport:
    budget: float
    advice: Advice
    message: str
    notes: list[str]
    candidates: list[TriedProfile]
    recommended: str | None = None
    cross_validated: ReplayFigures | None = None

    @property
    def current(self) -> TriedProfile:
        return self.candidates[CURRENT]

    @property
    def recommendation(self) -> TriedProfile | None:
        return self.candidate(self.recommended)

    def candidate(self, name: str | None) -> TriedProfile | None:
        return next((each for each in self.candidates if each.name == name), None)

    @property
    def distinct(self) -> list[TriedProfile]:
        """Leaves out those that did just as the current one. Fewest false alarms come first."""

        def place(each: TriedProfile) -> tuple[int, int, int]:
            shares = each.figures.false_alarms, each.figures.caught, each.figures.dismissed_again
            alarms, caught, dismissed = (share.count if share else 0 for share in shares)
            return alarms, -caught, dismissed

        others = [each for each in self.candidates if each.figures != self.current.figures]
        return sorted([self.current, *others], key=place) if self.candidates else []


def report_of(
    cases: Sequence[Case], candidates: list[Candidate], budget: float, left_out: dict[str, int]
) -> CalibrationReport:
    notes = wording.omissions(left_out)
    if not cases:
        return CalibrationReport(budget, Advice.TOO_LITTLE, wording.why_none(left_out), notes, [])
    tried = [
        TriedProfile(each["name"], each["changes"], figures_of(cases, [at] * len(cases)))
        for at, each in enumerate(candidates)
    ]
    now = tried[CURRENT].figures
    notes = [wording.sample(cases, len(tried)), *notes, *wording.cautions(cases, now, budget)]
    if not (now.caught and (now.false_alarms or now.dismissed_again)):
        return CalibrationReport(
            budget, Advice.TOO_LITTLE, wording.why_one_sided(now), notes, tried
        )

    choice = choose(cases, budget)
    unseen, best = figures_of(cases, choice.picks), tried[choice.best].name
    outlook = wording.against(unseen, now)
    if choice.is_clear:
        over = wording.overshoot(unseen, budget, "That is still")
        message = f"Change to “{best}”. {outlook}{over}"
        return CalibrationReport(budget, Advice.CHANGE, message, notes, tried, best, unseen)
    reason = "No other thresholds did better within the budget."
    if choice.best != CURRENT:
        reason = f"“{best}” looks best, but is not clearly better. {outlook}"
    elif not has_enough_successes(cases):
        reason = f"It takes {LEAST_SUCCESSES} successful sessions to judge earlier thresholds."
    over = wording.overshoot(now, budget, "The current thresholds are")
    message = f"Keep what you have. {reason}{over}"
    return CalibrationReport(budget, Advice.KEEP, message, notes, tried, None, unseen)
