"""Replays one session under several profiles, and judges what each would have said."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from monitor.cleaning import CleanEvent
from monitor.engine import Profile
from monitor.engine.detectors import DETECTORS
from monitor.trajectories.replay import Replay

# A broken rule is broken however the session ends, so no outcome can judge these.
RULE_DETECTORS = frozenset(name for name, each in DETECTORS.items() if each.enforces_rule)


class Span(NamedTuple):
    """The steps that a reflection is about."""

    first: int
    last: int

    def touches(self, others: Iterable["Span"]) -> bool:
        return any(self.first <= other.last and other.first <= self.last for other in others)


@dataclass(frozen=True)
class Hindsight:
    """What is known of a session now."""

    outcome: str
    approved: tuple[Span, ...] = ()
    dismissed: tuple[Span, ...] = ()
    told_step: int = -1  # When a reflection or an operator's message last reached the agent.

    @property
    def troubled(self) -> bool:
        """Whether there was something to catch."""
        return self.outcome == "failure" or (not self.outcome and bool(self.approved))

    @property
    def sound(self) -> bool:
        """Whether a reflection in it can be known to be false."""
        return self.outcome == "success" or bool(self.dismissed)


class Score(NamedTuple):
    """How one profile did on one session."""

    caught: bool
    false: int
    undecided: int  # Reflections that the session's success may be owed to.
    steps_saved: int
    tokens_saved: int


class _Firing(NamedTuple):
    span: Span
    tokens: int  # Spent by then.


def scores_of(
    events: Iterable[CleanEvent],
    profiles: list[Profile],
    hindsight: Hindsight,
    *,
    steps: int,
    tokens: int,
) -> list[Score]:
    """`steps` and `tokens` are the whole session's, of which `events` may be only the start."""
    replays = [Replay("", forced=profile) for profile in profiles]
    firings: list[list[_Firing]] = [[] for _ in profiles]
    for clean in events:
        for replay, own in zip(replays, firings, strict=True):
            if (reading := replay.feed(clean)) and reading.reflection:
                pattern = reading.reflection.pattern
                if pattern.detector not in RULE_DETECTORS:
                    own.append(_Firing(Span(pattern.since, reading.step), sum(replay.tokens or ())))
    return [_judge(own, hindsight, steps, tokens) for own in firings]


def _judge(firings: list[_Firing], hindsight: Hindsight, steps: int, tokens: int) -> Score:
    undismissed = [each for each in firings if not each.span.touches(hindsight.dismissed)]
    false, undecided = len(firings) - len(undismissed), 0
    if hindsight.outcome == "success":
        doubtful = [each.span for each in undismissed if not each.span.touches(hindsight.approved)]
        undecided = sum(span.first <= hindsight.told_step for span in doubtful)
        false += len(doubtful) - undecided
    if not (hindsight.troubled and undismissed):
        return Score(False, false, undecided, 0, 0)
    first = undismissed[0]
    return Score(True, false, undecided, steps - first.span.last, max(tokens - first.tokens, 0))
