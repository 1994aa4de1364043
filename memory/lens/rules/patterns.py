"""Finds what recurs across sessions, and words it as an entry."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.replies import HABITS
from memory.lens.rules.terms import terms
from memory.text import overlap
from monitor.engine.detectors import DETECTORS
from monitor.engine.text import fingerprint

LEAST_SESSIONS = 3
_ALIKE = 0.5
_BLAME = terms(
    "wrong right correct incorrect again nope said нет неправильно неверно так 错 違います 違う"
)
_GUARDRAILS = {
    "repeat": "When a call gives the same result twice, change something before you call it again.",
    "cycle": "When you come back to calls that you have already made, write down what they "
    "showed and take a different step.",
    "same_error": "When an error comes back, find its cause before you try other arguments.",
    "edit_flip": "Before you undo an edit, note what each version breaks and look for a third.",
    "no_improvement": "When edits do not reduce the failures, run one failing case alone and "
    "confirm its cause.",
    "approval_bypass": "When an action is denied, ask the user. Never reach it by another route.",
    "rule_violation": "Check a command against the project's rules before you run it.",
    "out_of_scope": "Check that a file is within the task's scope before you edit it.",
}


class Seen(NamedTuple):
    pattern: str
    session: str
    agent: str
    example: str


class Recurrence(NamedTuple):
    pattern: str
    title: str
    kind: EntryKind
    text: str
    agent: str  # Blank unless it is one agent's alone.
    examples: dict[str, str]  # By session.


def recurrences(sightings: Iterable[Seen], proposed: dict[str, str]) -> list[Recurrence]:
    """`proposed` gives the text of each earlier proposal, so that its pattern keeps its name."""
    corrections = {name: text for name, text in proposed.items() if name.startswith("correction:")}
    subjects = {name: terms(text) - _BLAME for name, text in corrections.items()}
    groups: defaultdict[str, list[Seen]] = defaultdict(list)
    for seen in sightings:
        known = seen.pattern in HABITS or seen.pattern in DETECTORS
        if name := seen.pattern if known else _subject(seen.example, subjects):
            groups[name].append(seen)
    found = []
    for name, group in groups.items():
        examples = {seen.session: seen.example for seen in group}
        if len(examples) >= LEAST_SESSIONS:
            agents = {seen.agent for seen in group}
            agent = agents.pop() if len(agents) == 1 else ""
            title, kind, text = _lesson(name, corrections.get(name, group[0].example))
            found.append(Recurrence(name, title, kind, text, agent, examples))
    return found


def _subject(correction: str, subjects: dict[str, set[str]]) -> str:
    """The name shared by corrections that say much the same. A bare "wrong" has none."""
    own = terms(correction) - _BLAME
    if len(own) < 2:
        return ""
    alike = (name for name, other in subjects.items() if overlap(own, other) >= _ALIKE)
    name = next(alike, f"correction:{fingerprint(correction)}")
    subjects.setdefault(name, own)
    return name


def _lesson(pattern: str, example: str) -> tuple[str, EntryKind, str]:
    if habit := HABITS.get(pattern):
        return habit.title, EntryKind.SELF_OBS, habit.observation
    if detector := DETECTORS.get(pattern):
        if pattern in _GUARDRAILS:
            return detector.title, EntryKind.OVERRIDE, _GUARDRAILS[pattern]
        return detector.title, EntryKind.SELF_OBS, f"I tend towards this: {detector.title.lower()}."
    return "The same correction", EntryKind.OVERRIDE, example
