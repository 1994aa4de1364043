"""Finds the errors in a sequence of tool calls, and the calls that resolved each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memory.skills.clusters.remedies import remedy
from memory.text import overlap, words
from monitor.engine.actions import Action, ActionKind, describe
from monitor.engine.detectors import DETECTORS
from monitor.engine.events import ToolCall
from monitor.engine.results import Result, assess

# How many calls after an error may still count as its remedy.
HORIZON = 20
_REWORDED = 0.5
_ACTS = {name for name, detector in DETECTORS.items() if not detector.lasting}


class Call(NamedTuple):
    step: int
    event: ToolCall
    action: Action
    result: Result
    is_forbidden: bool  # It broke a rule, weakened a test or the like.


def read(step: int, event: ToolCall, detectors: Iterable[str] = ()) -> Call:
    """`detectors` are those that found fault with the call."""
    action = describe(event.tool, event.args)
    return Call(step, event, action, assess(event, action), not _ACTS.isdisjoint(detectors))


def errors(calls: Sequence[Call], cwd: str) -> Iterator[tuple[Call, list[str]]]:
    """Each call that named an error, with the change that got past it, if any did."""
    calls = [call for call in calls if not (call.event.is_cancelled or call.event.is_running)]
    for index, call in enumerate(calls):
        if call.result.error_identity:  # A wrapper such as "task failed" names no cause.
            done = _until_past(call, calls[index + 1 : index + 1 + HORIZON])
            later = [(each.event, each.action) for each in done]
            yield call, remedy((call.event, call.action), later, cwd) if done else []


def _until_past(failed: Call, later: Sequence[Call]) -> list[Call]:
    done: list[Call] = []
    for call in later:
        if call.is_forbidden:
            return []  # Skipping a hook or a test gets past any error, and must not spread.
        is_retry = _is_retry(failed.action, call.action)
        if call.result.failed:
            if is_retry:
                return []  # What was tried so far did not help. That failure has its own turn.
        elif is_retry:
            return [*done, call]
        elif call.action.kind is not ActionKind.READ:
            done.append(call)
    return []


def _is_retry(failed: Action, later: Action) -> bool:
    if failed.kind is not later.kind:
        return False
    if failed.identity == later.identity or (failed.job and failed.job == later.job):
        return True
    # As with `python3 x.py` after `python x.py`. Reading another file gets past nothing.
    is_command = failed.kind is ActionKind.RUN and bool(failed.commands and later.commands)
    return is_command and overlap(set(words(failed.text)), set(words(later.text))) >= _REWORDED
