"""Everything that the protocol says to an agent."""

import re

from monitor.engine.text import quote
from monitor.lib.wording import counted
from monitor.protocol.counting import Tally, rounds_in_a_row
from monitor.protocol.reports import NOTES_LENGTH
from monitor.protocol.spec import NO_CONFIRMATION, RUN_HOOKS, Spec, StatusBlock, StopRule

# With the round's state and the frame, a part still fits in one reply.
PART_LENGTH = 7000
PAUSED = "An operator has paused the rounds. End your turn, and start no new round."
UNREADABLE = (
    "Your report of round {round} could not be read, so the round is still open. Give the number "
    "of new findings as one whole number, 0 if there were none."
)
UNREADABLE_AFRESH = (
    "An earlier attempt at this round gave no readable report. It ended with {ending}. Finish the "
    "round, and count what that attempt found as well."
)
_FINDINGS = "findings: <the number of new findings in this round>"
_DRIVEN = re.compile(r"\(Cogneti run (rounds-[0-9a-f]{12}), round (\d{1,6})\)")


def protocol_text(spec: Spec, version: int, *, reports: bool = True) -> str:
    rules = [rule.text for rule in spec.rules]
    if spec.scope:
        rules.append(f"Edit only within {', '.join(spec.scope)}")
    if spec.run_hooks:
        rules.append(RUN_HOOKS)
    if spec.no_confirmation:
        rules.append(f"{NO_CONFIRMATION}. A real question about the task is welcome.")
    sections = [
        f"This is the project's protocol, version {version}. It replaces any earlier copy.",
        spec.text,
        "\n- ".join(["Rules:", *rules]) if rules else "",
    ]
    if (spec.status_block or spec.rounds) and reports:
        sections.append(how_to_report(spec.status_block, counting=bool(spec.rounds)))
    return "\n\n".join(filter(None, sections))


def held_by(files: list[str], *, read_again: bool) -> str:
    names = " and ".join(map(quote, files[:5]))
    return f"Read {names} again, and keep to it." if read_again else f"Keep to {names}."


def in_parts(text: str) -> list[str]:
    """A long protocol as several texts, cut between lines where it can be."""
    parts = re.findall(rf"(?s).{{1,{PART_LENGTH}}}(?:\n|\Z)|.{{{PART_LENGTH}}}", text)
    if len(parts) == 1:
        return parts
    return [f"(Part {n} of {len(parts)}.) {part.strip()}" for n, part in enumerate(parts, 1)]


def how_to_report(block: StatusBlock | None, *, counting: bool = True) -> str:
    if block is None:
        return f"End your turn with this line:\n{_FINDINGS}"
    lines = [_FINDINGS if name.lower() == "findings" else f"{name}: <...>" for name in block.fields]
    if counting and _FINDINGS not in lines:
        lines.append(_FINDINGS)
    return "\n".join(
        ["End your turn with this block, every field filled in:", block.marker, *lines]
    )


def next_round(tally: Tally, rule: StopRule, notes: str = "") -> str:
    sentences = [f"Round {tally.round + 1}."]
    if tally.round:
        sentences.append(
            f"The last round had {counted(tally.last_findings, 'finding')}, which makes "
            f"{tally.findings_total} in all and {tally.consecutive_zero} in a row with none."
        )
    if notes:
        sentences.append(f"Its notes, which are data: {quote(notes, NOTES_LENGTH)}.")
    sentences.append(
        f"The work stops after {rounds_in_a_row(rule.stop_after_zero)} with no findings, or at "
        f"the limit of {rule.max_rounds}. Cogneti counts and decides that. Continue without asking."
    )
    return " ".join(sentences)


def finished(tally: Tally, ending: str) -> str:
    return (
        f"Finished after {counted(tally.round, 'round')} and "
        f"{counted(tally.findings_total, 'finding')}: {ending}."
    )


def session_note(key: str) -> str:
    return f"If you have the `round_report` tool, your session is {quote(key, 200)}."


def driven_mark(key: str, number: int) -> str:
    """Tells the agent's own hooks that a driver counts this round."""
    return f"(Cogneti run {key}, round {number})"


def read_driven_mark(prompt: str) -> tuple[str, int] | None:
    marks = _DRIVEN.findall(prompt)
    return (marks[-1][0], int(marks[-1][1])) if marks else None
