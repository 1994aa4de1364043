"""Counts rounds and findings outside the model, and applies the stop rule."""

from typing import NamedTuple

from monitor.lib.wording import counted
from monitor.protocol.spec import StopRule


class Tally(NamedTuple):
    round: int = 0  # The last one closed.
    findings_total: int = 0
    consecutive_zero: int = 0
    last_findings: int = 0

    def after(self, findings: int) -> "Tally":
        zeros = 0 if findings else self.consecutive_zero + 1
        return Tally(self.round + 1, self.findings_total + findings, zeros, findings)

    def ending(self, rule: StopRule) -> str:
        """Why the rounds are over, or nothing if they go on."""
        if self.consecutive_zero >= rule.stop_after_zero:
            return f"{rounds_in_a_row(self.consecutive_zero)} found nothing"
        if self.round >= rule.max_rounds:
            return f"the maximum of {counted(rule.max_rounds, 'round')} was reached"
        return ""


def rounds_in_a_row(number: int) -> str:
    return "a round" if number == 1 else f"{number} rounds in a row"
