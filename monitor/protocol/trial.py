"""Tries a draft's rules on stored sessions, through the engine that would enforce them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from monitor.cleaning import parse_event
from monitor.engine import EngineState, Profile, step
from monitor.engine.detectors.reply_rule import ReplyRule
from monitor.engine.events import Stop
from monitor.engine.text import quote
from monitor.models import Project, Session
from monitor.protocol.adherence import RULE_DETECTORS
from monitor.protocol.spec import Spec

MAX_SESSIONS = 50
MAX_EVENTS = 5000
MAX_HITS = 30


class Hit(NamedTuple):
    session: Session
    step: int
    evidence: str


@dataclass
class Trial:
    sessions: int = 0
    calls: int = 0
    total: int = 0
    hits: list[Hit] = field(default_factory=list)
    by_rule: dict[str, int] = field(default_factory=dict)


def rules_try(project: Project, spec: Spec) -> Trial:
    """On the newest sessions, each from its start. Nothing is stored."""
    profile = msgspec.convert({"name": "trial", **spec.profile_settings()}, Profile)
    marks = {
        rule.text: f"the rule {quote(rule.text, 300)}"
        for rule in profile.rules
        if rule.kind != "allow"
    }
    if spec.scope:
        marks["Edit only within the scope"] = "outside this project's scope"
    trial, room = Trial(by_rule=dict.fromkeys(marks, 0)), MAX_EVENTS
    whole = project.sessions.filter(pruned_at=None).defer("engine_state", "profile")
    for session in whole.order_by("-pk")[:MAX_SESSIONS]:
        for at, evidence in _replay(session, profile, room, trial):
            # The rules that hold in every project are not on trial.
            broken = [text for text, mark in marks.items() if mark in evidence]
            for text in broken:
                trial.by_rule[text] += 1
            trial.total += bool(broken)
            if broken and len(trial.hits) < MAX_HITS:
                trial.hits.append(Hit(session, at, evidence))
        trial.sessions += 1
        if (room := room - session.event_count) <= 0:
            break
    return trial


def _replay(
    session: Session, profile: Profile, most: int, trial: Trial
) -> Iterator[tuple[int, str]]:
    state = EngineState()
    for data in session.events.order_by("seq").values_list("data", flat=True)[:most]:
        event = parse_event(data)
        state, reading = step(state, event, profile)
        if isinstance(event, Stop) and not event.pending:
            breaches = (each.breach for each in state.detectors if isinstance(each, ReplyRule))
            yield from ((state.steps, breach) for breach in breaches if breach)
        if reading:
            trial.calls += 1
            found = (each for each in reading.patterns if each.detector in RULE_DETECTORS)
            yield from ((state.steps, each.evidence) for each in found)
