"""Estimates, put into words for a person."""

from dataclasses import dataclass

from monitor.console.tags import compact
from monitor.evidence.comparison import Estimates
from monitor.evidence.estimates import NEGLIGIBLE, Estimate, Finding

_HEADLINES = {
    Finding.TOO_LITTLE_DATA: "Too little data",
    Finding.UNCLEAR: "Not clear yet",
    Finding.NEGLIGIBLE: "Little or no effect",
    Finding.HIGHER: "Higher when told",
    Finding.LOWER: "Lower when told",
}


@dataclass(frozen=True)
class Card:
    title: str
    estimate: Estimate
    counts: str  # Which sessions count towards it.
    is_rate: bool = True  # For a rate, more is better. For an amount, less is.

    @property
    def headline(self) -> str:
        return _HEADLINES[self.estimate.finding]

    @property
    def tone(self) -> str:
        if self.estimate.finding not in (Finding.HIGHER, Finding.LOWER):
            return ""
        return "good" if (self.estimate.finding == Finding.HIGHER) == self.is_rate else "bad"

    @property
    def changes(self) -> list[str]:
        """The effect, and the two ends of its interval."""
        unit = "" if self.is_rate else "%"
        # Which side of zero an end lies on decides the finding, so rounding must not hide it.
        texts = (f"{100 * v:+z,.{0 if abs(v) >= 0.01 else 1}f}{unit}" for v in self._interval)
        return [text.replace("-", "−") for text in texts]

    @property
    def places(self) -> list[str]:
        """Where those lie on a scale that has no effect in its middle."""
        reach = 1.1 * max(2 * NEGLIGIBLE, *map(abs, self._interval))
        return [f"{50 + 50 * value / reach:.1f}%" for value in self._interval]

    @property
    def levels(self) -> list[str]:
        values = (self.estimate.told or 0, self.estimate.held_out or 0)
        return [f"{value:.0%}" if self.is_rate else compact(round(value)) for value in values]

    @property
    def _interval(self) -> list[float]:
        values = (self.estimate.effect, self.estimate.low, self.estimate.high)
        return [value for value in values if value is not None]


def cards_of(estimates: Estimates) -> list[Card]:
    return [
        Card("Changed strategy", estimates.strategy_change, "with a firing"),
        Card("Succeeded", estimates.success, "with a firing and a known outcome"),
        Card(
            "Tokens a session",
            estimates.tokens,
            "with a firing and final token counts",
            is_rate=False,
        ),
    ]
