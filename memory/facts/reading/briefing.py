"""The verified facts that a session is given as it starts."""

from django.db.models import Q

from memory.facts.checking.verdicts import Status
from memory.facts.history.recall import MAX_INJECTED
from memory.facts.models import Fact, FactSettings
from memory.facts.reading import Reader, facts_read, searching
from memory.facts.reading.presenting import line_of
from monitor import outbox
from monitor.engine.text import framed
from monitor.models import Session, Source

_CONSIDERED = 40
_WITH_NO_TASK = 5  # Leaves room for those that the first prompt makes relevant.
_WITH_A_TASK = 8
_FACT_LENGTH = 300


def briefing_send(session: Session, task: str, *, only_relevant: bool) -> None:
    project = session.project
    facts = project.facts.servable().exclude(exposures__session_key=session.key).defer("search")
    # What is undecided on the branch is seldom verified elsewhere, and would crowd out what is.
    facts = facts.exclude(Q(status=Status.ACTIVE) & ~Q(commit=""))
    if not facts.exists() or not FactSettings.of(project).briefs:
        return
    matches, score = searching.relevance(project.facts.all(), task[:2000], loosely=True)
    facts = facts.alias(score=score).order_by("-score", "-status", "-repeats", "-pk")
    if only_relevant:
        facts = facts.filter(matches)
    reader = Reader(project, session_key=session.key)
    reading = facts_read(reader, facts, limit=_CONSIDERED)
    heading = f"Facts about this project, verified at commit {reading.viewpoint.commit[:10]}:"
    if reading.viewpoint.fault:
        heading = f"{reading.viewpoint.fault} {heading}"
    reading.facts = [fact for fact in reading.facts if fact.status == Status.VERIFIED]
    text, given = heading, list[Fact]()
    for fact in reading.facts[: _WITH_A_TASK if task.strip() else _WITH_NO_TASK]:
        if len(longer := f"{text}\n{line_of(fact, _FACT_LENGTH)}") <= MAX_INJECTED - 30:
            text = longer
            given.append(fact)
    if given:
        outbox.injection_create(session=session, source=Source.FACT, text=framed(text))
        reader.was_given(given)
