"""Whether the calls after a firing differ from its pattern. It knows nothing of delivery."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from monitor.engine.actions import Action, describe
from monitor.engine.detectors import DETECTORS
from monitor.engine.events import ToolCall
from monitor.engine.results import assess

FOLLOWING_CALLS = 6
PATTERN_CALLS = 24

Aim = tuple[str, ...]


@dataclass(frozen=True)
class Attempt:
    """A call, without the details that an agent can vary while doing the same thing."""

    aims: frozenset[Aim]
    job: int
    failed: bool
    error: int
    answer: tuple[str, int] | None
    progress: float
    flagged_by: frozenset[str]

    @classmethod
    def of(cls, call: ToolCall, progress: float, flagged_by: frozenset[str]) -> Self:
        action = describe(call.tool, call.args)
        result = assess(call, action)
        # Every edit is answered alike, and so is every command that prints nothing.
        says_something = call.output.strip() and not action.edits
        return cls(
            aims=frozenset(_aims(call, action)),
            job=action.job,
            failed=result.failed,
            error=result.error_identity,
            answer=(call.tool, result.identity) if says_something else None,
            progress=progress,
            flagged_by=flagged_by,
        )

    def repeats(self, earlier: "Attempt") -> bool:
        if self.failed != earlier.failed:
            return False
        return bool(
            (self.error and self.error == earlier.error)
            or (self.answer and self.answer == earlier.answer)
            or (self.job and self.job == earlier.job)
            or (earlier.aims and earlier.aims <= self.aims)
            or (self.aims and self.aims <= earlier.aims)
        )


class FollowUp(NamedTuple):
    """Counts of the calls that followed a firing."""

    calls: int
    different: int
    productive: int
    relapsed: bool  # A single act, such as breaking a rule, was done again.

    @property
    def changed(self) -> bool:
        return 2 * self.different > self.calls and not self.relapsed

    @property
    def resumed(self) -> bool:
        return self.changed and 2 * self.productive >= self.calls


def follow_up(detector: str, stretch: Sequence[Attempt], following: Sequence[Attempt]) -> FollowUp:
    """`stretch` holds the calls that the firing was about."""
    pattern = _pattern(detector, stretch)
    is_rut = detector in DETECTORS and DETECTORS[detector].lasting

    def is_faulted(call: Attempt) -> bool:
        # A rut may stay flagged for a while after the agent has begun to get somewhere.
        return detector in call.flagged_by and not (is_rut and call.progress)

    different = [c for c in following if not is_faulted(c) and not any(map(c.repeats, pattern))]
    productive = [call for call in different if call.progress and not call.failed]
    relapsed = not is_rut and any(map(is_faulted, following))
    return FollowUp(len(following), len(different), len(productive), relapsed)


def _pattern(detector: str, stretch: Sequence[Attempt]) -> list[Attempt]:
    if not stretch or detector not in stretch[-1].flagged_by:
        return []  # It fired at the end of a turn, where the fault was to stop.
    return [*(call for call in stretch[:-1] if not call.progress), stretch[-1]]


def _aims(call: ToolCall, action: Action) -> Iterator[Aim]:
    """What the call works on: files to edit, programs with their operands, or a tool's texts."""
    if action.edits:
        yield from (("edit", _plain(edit.path)) for edit in action.edits)
    elif action.commands:
        for command in action.commands:
            yield (command.program, *filter(_is_wordy, map(_plain, command.operands)))
    else:
        yield from ((call.tool, _plain(text)) for text in _texts(call.args) if _is_wordy(text))


def _texts(args: Any) -> list[str]:
    values = args.values() if isinstance(args, dict) else [args]
    return [value for value in values if isinstance(value, str)]


def _plain(text: str) -> str:
    return posixpath.normpath(" ".join(text.casefold().split()))


def _is_wordy(text: str) -> bool:
    return any(map(str.isalpha, text))
