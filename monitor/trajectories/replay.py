"""Scores events with no database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from monitor.cleaning import CleanEvent
from monitor.costs.prices import price
from monitor.engine import PROFILES, EngineState, Profile, Reading, advance, wording
from monitor.engine.events import SessionStart, Usage
from monitor.engine.ledger import Ledger, Tally, Tokens, tokens_json
from monitor.engine.profile import DEFAULT_PROFILE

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
    model: str = ""
    replies: dict[object, tuple[str, Usage]] = field(default_factory=dict)  # With their models.
    tally: Tally = field(default_factory=Tally)
    reading: Reading | None = None
    reflections: list[dict[str, Any]] = field(default_factory=list)

    def feed(self, clean: CleanEvent) -> Reading | None:
        event = clean.event
        if (added := self.ledger.admit(event)) is None:
            return None
        self.tally = self.tally.after(event)
        if isinstance(event, Usage):
            self.model = self.model or event.model
            self.replies[event.id or len(self.replies)] = event.model or self.model, event
            self.tokens = added.plus(self.tokens or Tokens())
        elif isinstance(event, SessionStart):
            self.title, self.model = event.title or self.title, event.model or self.model
        if clean.profile:
            self.profile, self.recorded = clean.profile, True
        elif isinstance(event, SessionStart) and not self.recorded:
            self.profile = PROFILES.get(event.profile, self.profile)

        reading, _ = advance(self.state, event, self.forced or self.profile)
        self.reading = reading or self.reading
        if reading and (reflection := reading.reflection):
            # With no outbox to ask, every earlier reflection counts as delivered.
            text = wording.compose(reflection.pattern, ignored=reflection.earlier)
            self.reflections.append(
                {"step": reading.step, "detector": reflection.pattern.detector, "text": text}
            )
        return reading

    def cost(self) -> float | None:
        """Priced only when asked for, as calibration replays far more than it prints."""
        now = datetime.now(UTC)
        costs = (price(model, reply, reply.time or now) for model, reply in self.replies.values())
        known = [cost for cost in costs if cost is not None]
        return sum(known) if known else None

    def summary(self) -> dict[str, Any]:
        return {
            "session": self.session,
            "steps": self.state.steps,
            "health": self.reading and self.reading.health,
            "state": self.reading and self.reading.state,
            "tokens": tokens_json(self.tokens),
            "cost": self.cost(),
            "turns": self.tally.turns,
            "interrupts": self.tally.interrupts,
            "rejections": self.tally.rejections,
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
