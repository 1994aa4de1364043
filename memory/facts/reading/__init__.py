"""Serves facts to an agent, verifying each at the commit that the agent has checked out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from django.db.models import Case, When
from django.utils import timezone

from memory.facts.checking.deadline import Deadline
from memory.facts.checking.verdicts import Status
from memory.facts.history.recall import exposures_record
from memory.facts.models import Fact
from memory.facts.models.facts import FactQuerySet
from memory.facts.reading import searching
from memory.facts.repository import Repository, Viewpoint
from memory.facts.verification.checker import NOT_YET, Checker, unverified
from memory.facts.verification.verifying import facts_verify
from monitor.models import Project

_INSPECTING_SECONDS = 2
_ROUNDS = 4


@dataclass
class Reader:
    project: Project
    commit: str = ""
    session_key: str = ""

    def __post_init__(self) -> None:
        self.started_at, self.step, self.branch, self.started_on = timezone.now(), 0, "", ""
        sessions = self.project.sessions.filter(key=self.session_key)
        if self.session_key and (
            found := sessions.values_list("steps", "commit", "branch").first()
        ):
            self.step, self.started_on = found[:2]
            if not self.commit:
                self.commit, self.branch = found[1:]

    def was_given(self, facts: Iterable[Fact]) -> None:
        if self.session_key:
            exposures_record(
                fact_ids=(fact.pk for fact in facts),
                session_key=self.session_key,
                step=self.step,
                read_at=self.started_at,
            )


@dataclass
class ServedFacts:
    """Facts with their verdict at the reader's commit. Saving one would overwrite the branch's."""

    viewpoint: Viewpoint
    facts: list[Fact] = field(default_factory=list)
    has_more: bool = False

    @property
    def unchecked(self) -> int:
        return sum(not fact.commit for fact in self.facts)

    def keep_of_each_section(self, limit: int) -> None:
        places = defaultdict[str, Iterator[int]](count)
        kept = [fact for fact in self.facts if next(places[fact.section]) < limit]
        self.has_more |= len(kept) < len(self.facts)
        self.facts = kept


def candidates(project: Project, query: str = "", section: str = "") -> FactQuerySet:
    """Most relevant first, then verified before unverified, then newest first."""
    facts, ranks = project.facts.servable().defer("search"), []
    if section:
        facts = facts.filter(section=section)
    if query.strip():
        matches, score = searching.relevance(project.facts.all(), query)
        facts, ranks = facts.filter(matches).alias(score=score), ["-score"]
    status = Case(
        When(status=Status.VERIFIED, then=0), When(status=Status.ACTIVE, then=1), default=2
    )
    return facts.order_by(*ranks, status, "-pk")


def facts_read(reader: Reader, facts: FactQuerySet, *, limit: int, offset: int = 0) -> ServedFacts:
    """The first `limit` of `facts` that are not refuted for this reader."""
    checker = Checker(reader.project, reader.commit, reader.branch, reader.started_on)
    reading = ServedFacts(checker.viewpoint)
    facts = checker.without_refuted(facts)
    for _ in range(_ROUNDS):
        wanted = limit - len(reading.facts)
        rows = list(facts[offset : offset + wanted + 1])
        reading.has_more = len(rows) > wanted
        reading.facts += checker.judged(rows[:wanted], reader.session_key)
        offset += wanted
        if len(reading.facts) == limit or not reading.has_more:
            break
    checker.hand_over()
    return reading


def fact_inspect(reader: Reader, fact: Fact) -> Fact:
    """One fact on the project's branch, whatever its status."""
    head = facts_verify(reader.project, [fact], _INSPECTING_SECONDS)
    fact.refresh_from_db()
    if fact.status == Status.REFUTED:
        return fact
    reader.was_given([fact])
    if head and fact.commit == head:
        return fact
    return unverified(fact, Repository(reader.project).viewpoint(Deadline(1)).fault or NOT_YET)
