"""The verified facts that bear on the task with which a session starts."""

from posixpath import basename, splitext

from django.db.models import Q

from memory.facts.checking.verdicts import Status
from memory.facts.history.recall import MAX_INJECTED
from memory.facts.models import Fact
from memory.facts.prose.wording import topics
from memory.facts.reading import Reader, facts_read, searching
from memory.facts.reading.presenting import line_of
from monitor import outbox
from monitor.engine.text import framed
from monitor.models import Session, Source

_CONSIDERED = 200
_MOST_FACTS = 5
_FACT_LENGTH = 300
_TASK_LENGTH = 2000


def briefing_send(session: Session, task: str) -> None:
    project, task = session.project, task[:_TASK_LENGTH]
    facts = project.facts.servable().exclude(exposures__session_key=session.key).defer("search")
    facts = facts.exclude(files__hosts__contains=[session.host])
    # What is undecided on the branch is seldom verified elsewhere, and would crowd out what is.
    facts = facts.exclude(Q(status=Status.ACTIVE) & ~Q(commit=""))
    if not (said := topics(task)) or not facts.exists():
        return
    matches, score = searching.relevance(project.facts.all(), task, loosely=True)
    facts = facts.alias(score=score).order_by("-score", "-status", "-repeats", "-pk")
    bearing = [fact.pk for fact in facts.filter(matches)[:_CONSIDERED] if _is_named(fact, said)]
    if not bearing:
        return
    reader = Reader(project, session_key=session.key)
    reading = facts_read(reader, facts.filter(pk__in=bearing), limit=4 * _MOST_FACTS)
    heading = f"Facts about this project, verified at commit {reading.viewpoint.commit[:10]}:"
    if reading.viewpoint.fault:
        heading = f"{reading.viewpoint.fault} {heading}"
    verified = [fact for fact in reading.facts if fact.status == Status.VERIFIED]
    text, given = heading, list[Fact]()
    for fact in verified[:_MOST_FACTS]:
        if len(longer := f"{text}\n{line_of(fact, _FACT_LENGTH)}") <= MAX_INJECTED - 30:
            text = longer
            given.append(fact)
    if given:
        outbox.injection_create(session=session, source=Source.FACT, text=framed(text))
        reader.was_given(given)


def _is_named(fact: Fact, said: set[str]) -> bool:
    """Whether the task has every word of some name that the fact is anchored to."""
    names = (name for anchor in fact.claim.anchors for name in (anchor.value, anchor.scope))
    words = (topics(splitext(basename(name.partition("=")[0].rstrip("/")))[0]) for name in names)
    return any(own and own <= said for own in words)
