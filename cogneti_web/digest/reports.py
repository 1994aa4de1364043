"""The digest outside the console: as JSON, and as text for a terminal or an alert."""

from collections.abc import Iterator

from django.conf import settings
from django.urls import reverse
from pydantic import BaseModel, Field

from cogneti_web.digest import Digest, digest_of
from monitor.engine.text import one_line
from monitor.models import Project

TOP_FINDINGS = 5
_NAMED_SESSIONS = 3


class FindingOut(BaseModel):
    kind: str
    title: str
    action: str
    cost: float | None = Field(description="In US dollars. Findings are ranked by it.")
    is_estimate: bool
    session_count: int
    sessions: list[str] = Field(description="The weightiest first, and at most 1,000.")


class DigestOut(BaseModel):
    sessions: int
    cost: float | None
    findings: list[FindingOut]


def as_schema(digest: Digest) -> DigestOut:
    period = digest.period
    findings = [
        FindingOut(
            kind=each.kind,
            title=each.title,
            action=each.action,
            cost=each.cost if period.cost else None,
            is_estimate=each.is_estimate,
            session_count=each.session_count,
            sessions=[example.key for example in each.examples],
        )
        for each in digest.findings
    ]
    return DigestOut(sessions=period.session_count, cost=period.cost, findings=findings)


def as_lines(digest: Digest, *, top: int | None = None) -> Iterator[str]:
    """With `top`, only that many findings, and none of their sessions."""
    yield digest.summary
    for rank, finding in enumerate(digest.findings[:top], 1):
        yield f"{rank:2}. {one_line(finding.title, 400)}"
        yield f"    {one_line(finding.action, 400)}"
        if top is None:
            for example in finding.examples[:_NAMED_SESSIONS]:
                yield f"    - {one_line(example.key)}: {one_line(example.note)}"


def print_top_findings(project: Project) -> None:
    digest = digest_of(project)
    print(f"\n{project}:", "\n".join(as_lines(digest, top=TOP_FINDINGS)))
    print(f"The whole digest: {page_url(digest)}")


def page_url(digest: Digest) -> str:
    return f"{settings.PUBLIC_URL}{reverse('digest', args=[digest.period.project.pk])}"
