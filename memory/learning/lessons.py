"""What people keep saying when they turn down one kind of call."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from memory.learning.history import Finding, Remark, Story
from memory.lens.models import Sighting
from memory.lens.rules.corrections import Verdict
from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.patterns import Seen
from memory.lens.rules.prose import is_question, sentences
from memory.lens.rules.terms import terms
from monitor.engine import patterns
from monitor.engine.profile import Rule
from monitor.engine.text import fingerprint, one_line

_LEAST_SESSIONS = 2
_QUOTED = 3
_SHORT = 160
_LEAST_LIFT = 15  # How much more often a word is said there than anywhere else.
_ORDERS = re.compile(r"(?i)(?:please |again\W+)?(?:don['’]?t|do not|never|always|stop \w+ing)\b")
_VAGUE = terms(
    """actually again bit better else even get go good great here hmm let's like maybe more much
    need now ok one other right run same see something sorry still thing think too try use wait
    want way well yeah yes yet"""
)


def corrections(stories: list[Story]) -> Iterator[Seen]:
    for story in reversed(stories):
        for remark in story.remarks:
            # An order that opens a session is part of its task. Later, it answers the work.
            if remark.verdict is not Verdict.NEITHER or (
                remark.step and _ORDERS.match(remark.text)
            ):
                yield Seen(Sighting.CORRECTION, story.key, story.agent, one_line(remark.text, 300))


def lessons_find(stories: list[Story], rules: list[Rule]) -> list[Finding]:
    """About a command that a rule requires or forbids, a lesson would contradict or repeat it."""
    ruled = [rule.first or rule.pattern for rule in rules if rule.on == "command" and rule.pattern]
    remarks = [(story.key, remark) for story in stories for remark in story.remarks]
    usual = Counter(term for _, remark in remarks for term in terms(remark.text))
    groups = defaultdict[str, list[tuple[str, Remark]]](list)
    for key, remark in remarks:
        is_short = remark.rejected and len(remark.text) <= _SHORT
        if is_short and not any(patterns.occurs(each, remark.rejected) for each in ruled):
            groups[remark.rejected.partition(":")[0]].append((key, remark))
    found = []
    for subject, group in groups.items():
        saying = defaultdict[str, dict[str, Remark]](dict)
        for key, remark in group:
            for term in sorted(_statement_terms(remark.text) - terms(subject) - _VAGUE):
                saying[term][key] = remark
        said = {
            key: remark
            for term, alike in saying.items()
            if len(alike) >= _LEAST_SESSIONS
            and len(alike) / len(group) >= _LEAST_LIFT * (usual[term] - len(alike)) / len(remarks)
            and any(each.verdict is not Verdict.NEITHER for each in alike.values())
            for key, remark in alike.items()
        }
        if said:
            found.append(_finding(subject, len(group), said))
    return sorted(found, key=lambda each: -len(each.examples))


def _statement_terms(text: str) -> set[str]:
    return {term for each in sentences(text) if not is_question(each) for term in terms(each)}


def _finding(subject: str, rejections: int, alike: dict[str, Remark]) -> Finding:
    said = {key: one_line(remark.text, _SHORT) for key, remark in alike.items()}
    calls = " or ".join(sorted({f"`{remark.rejected}`" for remark in alike.values()}))
    quoted = sorted(dict.fromkeys(said.values()), key=len)[:_QUOTED]
    text = f"Before {calls}, mind why people have turned it down here: "
    text += "; ".join(f"“{each}”" for each in quoted)
    note = f"People turned it down {rejections} times with a reason, and gave much the same one "
    note += f"in {len(said)} sessions. Reword it as an instruction if you can."
    details = {"kind": EntryKind.OVERRIDE, "agent": "", "sessions": len(said)}
    title = one_line(f"People keep turning down {subject}", 100)
    return Finding(f"rejected:{fingerprint(subject)}", title, text, note, details, said)
