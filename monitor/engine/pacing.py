"""Decides when a pattern becomes a reflection, so that the agent is told but not nagged."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from monitor.engine.detectors import DETECTORS
from monitor.engine.profile import Profile
from monitor.engine.reading import Pattern, Reflection, State
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint

HOUR = 3600
# Stands in for the clock in logs that carry no times.
SECONDS_PER_STEP = 10
MAX_DOUBLINGS = 5
MAX_TOPICS = 60  # More than a project can have rules.
_RUT = 0  # Loops of every kind are one topic.


class Notice(Struct, frozen=True, array_like=True):
    topic: int
    count: int  # In this episode.
    decision: int  # At which it was last told.


class Pacing(Struct, omit_defaults=True):
    episode: int = 0  # The step at which this spell of trouble began.
    notices: tuple[Notice, ...] = ()
    told_step: int = 0
    told_detectors: tuple[str, ...] = ()  # At that step.
    told_times: tuple[float, ...] = ()
    reply_detectors: tuple[str, ...] = ()  # Those that have faulted a reply in this task.

    def propose(
        self,
        state: SessionState,
        patterns: tuple[Pattern, ...],
        time: datetime | None,
        profile: Profile,
    ) -> Reflection | None:
        if not patterns:
            has_passed = self.episode and state.steps - state.trouble_step > profile.cooldown
            if has_passed and state.state not in (State.STUCK, State.DEGRADED):
                self.episode, self.notices = 0, ()
            return None

        self.episode = self.episode or state.steps or 1
        now = time.timestamp() if time else float(state.steps * SECONDS_PER_STEP)
        this_hour = tuple(then for then in self.told_times if abs(now - then) < HOUR)
        # What happens between calls belongs to the step before, and a detector speaks once a step.
        spoken = self.told_detectors if self.told_step == state.steps else ()
        due = [
            pattern
            for pattern in _unmuted(patterns, profile)
            if pattern.detector not in spoken and self._is_due(pattern, state, profile)
        ]
        # A broken rule may not come up again, so each is told, even beyond the cap.
        rules = [pattern for pattern in due if DETECTORS[pattern.detector].enforces_rule]
        told = rules or (due[:1] if len(this_hour) < profile.hourly_cap else [])
        if not (told and profile.hourly_cap):
            return None

        counts = {topic: self._notice(topic).count for each in told for topic in _topics(each)}
        others = (notice for notice in self.notices if notice.topic not in counts)
        added = (Notice(topic, count + 1, state.decisions) for topic, count in counts.items())
        self.notices = (*others, *added)[-MAX_TOPICS:]
        self.told_step, self.told_detectors = state.steps, (*spoken, told[0].detector)
        self.told_times = this_hour if rules else (*this_hour, now)
        evidence = " ".join(pattern.evidence for pattern in told)
        return Reflection(replace(told[0], evidence=evidence), self.episode, min(counts.values()))

    def _notice(self, topic: int) -> Notice:
        return next((each for each in self.notices if each.topic == topic), Notice(topic, 0, 0))

    def _is_due(self, pattern: Pattern, state: SessionState, profile: Profile) -> bool:
        """The wait is in decisions, since calls sent together cannot have heeded a notice."""
        return any(
            not notice.count
            or state.decisions - notice.decision
            >= profile.cooldown << min(notice.count - 1, MAX_DOUBLINGS)
            for notice in map(self._notice, _topics(pattern))
        )


def _topics(pattern: Pattern) -> tuple[int, ...]:
    if DETECTORS[pattern.detector].lasting:
        return (_RUT,)
    return pattern.rules or (fingerprint(pattern.detector),)


def _unmuted(patterns: tuple[Pattern, ...], profile: Profile) -> Iterator[Pattern]:
    """The ruts that follow a muted one are the same trouble in vaguer words."""
    rut_is_muted = False
    for pattern in patterns:
        is_rut = DETECTORS[pattern.detector].lasting
        if pattern.detector in profile.muted:
            rut_is_muted |= is_rut
        elif not (is_rut and rut_is_muted):
            yield pattern
