"""Chooses the entries that fit a budget, and words them as imperatives."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.prose import is_question
from monitor.engine.text import framed, quote

LENS_HEADING = "Your lens, from earlier work. Act on it, unless the user says otherwise."
RECALL_HEADING = "From your lens, for this prompt:"
_ENTRY_LENGTH = 500
_EVIDENCE_LENGTH = 160
_PLACES_PER_KIND = 2  # Kept for each kind, so that a crowd of one cannot silence the others.
_VERBS = {
    EntryKind.OVERRIDE: "Hold to this",
    EntryKind.PROTECTION: "Keep doing this",
    EntryKind.PERCEPTION: "Apply this",
    EntryKind.SELF_OBS: "Watch for this in yourself",
    EntryKind.CURIOSITY: "Look for evidence",
}


class Line(NamedTuple):
    entry: int
    kind: EntryKind
    text: str
    pinned: bool = False
    vouched: bool = False


@dataclass(frozen=True)
class Lens:
    text: str
    entries: list[int]


def instruction(
    kind: EntryKind, text: str, key: str, evidence: str, rivals: Sequence[str], writer: str = ""
) -> str:
    verb = "First ask" if kind != EntryKind.CURIOSITY and is_question(text) else _VERBS[kind]
    line = f"- {verb}: {quote(text, _ENTRY_LENGTH)} ({key})"
    if writer:
        line += f" From {quote(writer, 40)}, unreviewed."
    if evidence:
        line += f" Latest: {quote(evidence, _EVIDENCE_LENGTH)}"
    if rivals:
        line += f" This conflicts with {', '.join(rivals[:3])}: ask the user which holds."
    return line


def retraction(text: str, key: str, answer: str) -> str:
    if answer:
        return f"- Stop asking {quote(text)} ({key}). It is answered: {quote(answer, 300)}"
    return f"- Set this aside: {quote(text)} ({key})"


def compose(heading: str, lines: Sequence[Line], budget: int, closing: str = "") -> Lens:
    """Fits `lines`, strongest first, into the budget. The lens is empty if none fit."""
    ending = [closing] if closing and len(closing) < budget / 3 else []
    room = budget - len(framed("\n".join([heading, *ending])))
    chosen = set()
    for line in _by_claim(lines):
        if len(line.text) < room:
            room -= len(line.text) + 1
            chosen.add(line)
    kept = sorted(
        filter(chosen.__contains__, lines), key=lambda line: list(EntryKind).index(line.kind)
    )
    if not kept:
        return Lens("", [])
    text = framed("\n".join([heading, *(line.text for line in kept), *ending]))
    return Lens(text, [line.entry for line in kept])


def _by_claim(lines: Sequence[Line]) -> Iterable[Line]:
    places: Counter[EntryKind] = Counter()

    def claim(line: Line) -> tuple[bool, bool, int]:
        places[line.kind] += 1
        return not line.pinned, not line.vouched, min(places[line.kind], _PLACES_PER_KIND + 1)

    return sorted(lines, key=claim)
