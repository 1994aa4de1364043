"""Scores events with no database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from monitor.cleaning import CleanEvent
from monitor.engine import PROFILES, EngineState, Profile, Reading, step, wording
from monitor.engine.events import SessionStart, ToolCall, Usage
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.ledger import Ledger, Tokens, tokens_json

# Reading and scoring in stretches keeps each in the processor's caches, which saves a tenth.
_BATCH = 300


@dataclass
class Replay:
    """One session being scored. A `forced` profile overrides any that the events name."""

    session: str
    forced: Profile | None = None
    profile: Profile = DEFAULT_PROFILE
    recorded: bool = False
    title: str = ""
    state: EngineState = field(default_factory=EngineState)
    ledger: Ledger = field(default_factory=Ledger)
    tokens: Tokens | None = None
    reading: Reading | None = None
    reflections: list[dict[str, Any]] = field(default_factory=list)

    def feed(self, clean: CleanEvent) -> Reading | None:
        event = clean.event
        if (added := self.ledger.admit(event)) is None:
            return None
        if isinstance(event, Usage):
            self.tokens = added.plus(self.tokens or Tokens())
        elif isinstance(event, SessionStart):
            self.title = event.title or self.title
        if clean.profile:
            self.profile, self.recorded = clean.profile, True
        elif isinstance(event, SessionStart) and not self.recorded:
            self.profile = PROFILES.get(event.profile, self.profile)

        self.state, reading = step(self.state, event, self.forced or self.profile)
        if isinstance(event, ToolCall):
            self.reading = reading
        if reading and (reflection := reading.reflection):
            # With no outbox to ask, every earlier reflection counts as delivered.
            text = wording.compose(reflection.pattern, ignored=reflection.earlier)
            self.reflections.append(
                {"step": reading.step, "detector": reflection.pattern.detector, "text": text}
            )
        return reading

    def summary(self) -> dict[str, Any]:
        return {
            "session": self.session,
            "steps": self.state.steps,
            "health": self.reading and self.reading.health,
            "state": self.reading and self.reading.state,
            "tokens": tokens_json(self.tokens),
            "reflections": self.reflections,
        }


def replay(
    events: Iterable[CleanEvent], profile: Profile | None = None, earlier: Mapping[str, Replay] = {}
) -> list[Replay]:
    """The sessions that the events belong to. Those among `earlier` go on from where they were."""
    sessions: dict[str, Replay] = {}
    unread = iter(events)
    while batch := list(islice(unread, _BATCH)):
        for clean in batch:
            key = clean.event.session
            if key not in sessions:
                sessions[key] = earlier.get(key) or Replay(key, forced=profile)
            sessions[key].feed(clean)
    return list(sessions.values())
