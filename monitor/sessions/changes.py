"""What a session changed, with its subagents, and whose work it met."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q, Sum

from monitor.models import Activity, Commit, FileChange, Overlap, OverlapKind, PullRequest, Session
from monitor.sessions import family


class File(NamedTuple):
    path: str
    added: int
    removed: int


class Check(NamedTuple):
    command: str
    step: int
    passed: bool
    is_outdated: bool  # Code was edited after it.


@dataclass(frozen=True)
class Changes:
    files: list[File]
    commits: list[Commit]
    pull_requests: list[str]
    checks: list[Check]  # The session's own, latest first.

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)


class Meeting(NamedTuple):
    other: Session
    overlap: Overlap


def changes_of(session: Session) -> Changes:
    members = Q(session__in=family.member_ids(session))
    by_path = FileChange.objects.filter(members).values_list("path").order_by("path")
    urls = PullRequest.objects.filter(members).order_by("pk").values_list("url", flat=True)
    return Changes(
        files=[File(*row) for row in by_path.annotate(Sum("added"), Sum("removed"))],
        commits=list(Commit.objects.filter(members).order_by("made_at", "pk")),
        pull_requests=list(dict.fromkeys(urls)),
        checks=[
            Check(command, step, passed, is_outdated=session.edit_step > step)
            for command, step, passed in reversed(session.checks)
        ],
    )


def meetings(sessions: Collection[Session]) -> dict[int, list[Meeting]]:
    """By session, its overlaps with others, whoever came second, while both still run."""
    ids = {each.pk for each in sessions if not each.has_ended}
    overlaps = Overlap.objects.filter(Q(session__in=ids) | Q(other__in=ids))
    running = overlaps.exclude(session__activity=Activity.ENDED).exclude(
        other__activity=Activity.ENDED
    )
    found: defaultdict[int, dict[int, Meeting]] = defaultdict(dict)
    for each in running.select_related("session", "other").order_by("pk"):
        for own, other in ((each.session, each.other), (each.other, each.session)):
            if each.kind != OverlapKind.ELSEWHERE or other.pk not in found[own.pk]:
                found[own.pk][other.pk] = Meeting(other, each)
    return {pk: list(others.values()) for pk, others in found.items()}
