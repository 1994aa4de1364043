"""Committing or publishing straight after a run that exited with 0 but printed a failure."""

import re

from monitor.engine import testing
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.detectors.false_claim import account_of
from monitor.engine.profile import Profile
from monitor.engine.state import SessionState
from monitor.engine.text import quote

_ON_PURPOSE = re.compile(r"failing|\bwip\b|\brepro|pre-existing|\bred\b", re.IGNORECASE)
_MENDED = re.compile(r"\bfix\w* (?:\w+ )?failing", re.IGNORECASE)


class HiddenFailure(Detector):
    name = "hidden_failure"
    title = "Failure behind exit code 0"
    advice = (
        "A pipe or `|| true` hides a program's exit code. Read that output, fix what failed "
        "and run it again, or tell the user that it fails."
    )

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if call.in_scratch:
            return None
        if call.result.hidden and call.result.failures and _tests_then_ships(call):
            return Finding(
                f"{quote(call.trace.label)} went ahead, though its output showed "
                f"{call.result.failures} failing.",
                state.steps,
            )
        failure = state.proof.failed_run
        if not (failure and failure.hidden) or state.proof.untested:
            return None
        # A line that tries something out may well commit in a repository made for the purpose.
        if call.result.failed or not all(map(testing.ships, testing.trials(call.action))):
            return None
        if not any(map(testing.ships, call.action.commands)) or _admits(call):
            return None
        return Finding(
            f"You went on to {quote(call.trace.label)}, though {account_of(failure)}.", failure.step
        )


def _tests_then_ships(call: Call) -> bool:
    tests = any(map(testing.test_words, testing.trials(call.action)))
    return tests and testing.ships(call.action.commands[-1]) and not _admits(call)


def _admits(call: Call) -> bool:
    """Committing a failing test on purpose is how some teams begin a fix."""
    return bool(_ON_PURPOSE.search(_MENDED.sub("", call.action.text)))
