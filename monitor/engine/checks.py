"""Follows failing commands from run to run, to tell whether the edits between them help."""

from msgspec.structs import replace

from monitor.engine.actions import Action, ActionKind
from monitor.engine.call import Check
from monitor.engine.results import Result
from monitor.engine.state import WINDOW, SessionState

MAX_CHECKS = 6
MAX_OUTCOMES = 8
_FAIL_FAST = frozenset(
    "-x -xq -xv -xvs --exitfirst --failfast -failfast --fail-fast --bail".split()
)


def follow(state: SessionState, action: Action, result: Result) -> tuple[Check | None, bool]:
    """Record a run. Returns its check, if it is failing, and whether it improved."""
    if not (state.checks or result.failed):
        return None, False
    if state.checks and state.steps - state.checks[0].last_step > WINDOW:  # Oldest first.
        state.checks = tuple(c for c in state.checks if state.steps - c.last_step <= WINDOW)
    if action.kind not in (ActionKind.RUN, ActionKind.WAIT):
        return None, False
    earlier = next((check for check in state.checks if check.command == action.job), None)
    others = tuple(check for check in state.checks if check is not earlier)
    if not result.failed:
        state.checks = others
        return None, earlier is not None

    # A run that stops at its first failure counts one, however many there are.
    failures = None if _stops_early(action) else result.failures
    outcome = failures or result.error_identity + result.diagnostics
    if earlier is None or (
        improved := _improved(earlier, replace(result, failures=failures), outcome)
    ):
        since, rounds = state.steps, 0
    else:
        edited = bool(action.edits) or state.change_step > earlier.last_step
        since, rounds = earlier.since, earlier.rounds + edited
    check = Check(
        command=action.job,
        since=since,
        last_step=state.steps,
        rounds=rounds,
        failures=failures,
        most_passed=max(result.passed, earlier.most_passed if earlier else 0),
        outcomes=(*(earlier.outcomes if earlier else ()), outcome)[-MAX_OUTCOMES:],
    )
    state.checks = (*others, check)[-MAX_CHECKS:]
    return check, earlier is not None and improved


def _stops_early(action: Action) -> bool:
    return any(not _FAIL_FAST.isdisjoint(command.args) for command in action.commands)


def _improved(earlier: Check, result: Result, outcome: int) -> bool:
    if result.passed > earlier.most_passed:
        return True
    if outcome in earlier.outcomes:
        return False  # Falling back to a count already seen is going round in a circle.
    if result.failures is None or earlier.failures is None:
        return True  # With nothing to count, reaching a new error is the only sign of headway.
    return result.failures < earlier.failures
