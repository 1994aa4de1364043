"""Facts as an agent reads them."""

import re

from memory.facts.checking.verdicts import Result, Status
from memory.facts.models import Fact
from memory.facts.reading import ServedFacts
from monitor.engine.text import quote
from monitor.lib import limits

# How a line starts. It is looked for again in the output of an agent's calls.
_SHOWN = re.compile(r"\[fact (\d{1,18}), (?:VERIFIED|UNVERIFIED)\]|\[fact ids: ([\d ]+)\]")


def ids_in(output: str) -> set[int]:
    found = _SHOWN.findall(output) if "[fact " in output else []
    return {int(each[:18]) for one, many in found for each in (one + many).split()}


def line_of(fact: Fact, length: int = 10_000) -> str:
    verified = fact.status == Status.VERIFIED
    about = [f"by {quote(fact.author, 60)}"]
    if place := verified and next((each for each in fact.findings if each["file"]), None):
        about.append(quote(f"{place['file']}:{place['line']}" if place["line"] else place["file"]))
    found = [each["anchor"] for each in fact.findings if each["result"] == Result.HOLDS]
    if fact.is_pending and not verified:
        about.append("pending until its code is on the project's branch")
    elif found and not verified:
        about.append(f"the code shows only {quote(', '.join(found))}")
    label = "VERIFIED" if verified else "UNVERIFIED"
    return f"- [fact {fact.pk}, {label}] {quote(fact.text, length)} ({', '.join(about)})"


def listing(reading: ServedFacts) -> str:
    if not reading.facts:
        return "No facts match."
    commit, fault = reading.viewpoint.commit, reading.viewpoint.fault
    checked = len(reading.facts) - reading.unchecked
    lines = [
        f"Checked {checked} of {len(reading.facts)} facts at commit {commit[:10]}. {fault}".strip()
        if commit
        else f"Checked 0 of {len(reading.facts)} facts. {fault}"
    ]
    if any(fact.status != Status.VERIFIED for fact in reading.facts):
        lines[0] += " Confirm an UNVERIFIED one before you rely on it."
    for section in dict.fromkeys(fact.section for fact in reading.facts):
        lines.append(f"Section {quote(section)}:")
        lines += [line_of(fact) + _more(fact) for fact in reading.facts if fact.section == section]
    if reading.has_more:
        lines.append("There are more. Search, or raise the limit.")
    # Of a long output, only the head and the tail come back.
    if sum(map(len, lines)) > limits.TEXT_LENGTH // 2:
        lines.append(f"[fact ids: {' '.join(str(fact.pk) for fact in reading.facts)}]")
    return "\n".join(lines)


def _more(fact: Fact) -> str:
    texts = {name: str(value) for name, value in fact.details.items()}
    fields = [
        f"Not checked, {quote(name, 40)}: {quote(text, 500)}"
        for name, text in texts.items()
        if text not in fact.text
    ]
    return "".join(f"\n  {each}" for each in fields[:10])
