from pydantic import BaseModel

from memory.facts.checking.verdicts import Status
from memory.facts.models import Fact
from memory.facts.verification.verifying import facts_verify
from monitor.models import Project

_VERIFYING_SECONDS = 30


class Line(BaseModel):
    origin: str  # A file and line, or a node's id.
    text: str
    why: str
    id: int | None = None


class Report(BaseModel):
    added: int = 0
    merged: int = 0
    verified: int = 0
    unchecked: int = 0
    stale: list[Line] = []
    skipped: list[Line] = []

    def __str__(self) -> str:
        unchecked = f", {self.unchecked} not checked yet" if self.unchecked else ""
        return (
            f"{self.added} added, {self.merged} already known, {len(self.skipped)} skipped. "
            f"{self.verified} verified, {len(self.stale)} stale{unchecked}."
        )

    def conclude(self, project: Project, imported: list[tuple[str, Fact]]) -> "Report":
        """Verifies what was imported from each origin, and notes what is stale."""
        facts = project.facts.filter(pk__in=[fact.pk for _, fact in imported])
        head = facts_verify(project, list(facts), _VERIFYING_SECONDS)
        current = facts.select_related("retraction").in_bulk()
        for origin, fact in ((origin, current[fact.pk]) for origin, fact in imported):
            if fact.status == Status.REFUTED:
                self.stale.append(
                    Line(origin=origin, text=fact.text, why=fact.why_refuted, id=fact.pk)
                )
            elif not head or fact.commit != head:
                self.unchecked += 1
            else:
                self.verified += fact.status == Status.VERIFIED
        return self
