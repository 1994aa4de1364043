"""Outcomes with no set-up: whether sessions' commits reached the main branch, or were reverted."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.contrib.postgres.aggregates import ArrayAgg
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from cogneti_web.merging.mainline import Mainline, Work
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import MIRRORED_HEAD, GitError
from memory.facts.models import FactSettings
from memory.facts.repository import Repository
from monitor.models import (
    Activity,
    Commit,
    Fate,
    FileChange,
    Outcome,
    Project,
    PullRequest,
    Session,
)
from monitor.sessions import family
from monitor.sessions.outcomes import outcome_from_git

# Never a clone's HEAD, which is whatever its owner is working on.
_USUAL_MAINS = ["origin/HEAD", "origin/main", "main", "origin/master", "master"]
_AT_REST = timedelta(hours=1)
_WATCHED = timedelta(days=60)


def commits_judge(*, project: Project, seconds: float) -> None:
    """The next run goes on from where this one stops. The facts page reports a bad repository."""
    with suppress(GitError, OutOfTimeError):
        _judge(Repository(project), Deadline(seconds))


def _judge(repository: Repository, deadline: Deadline) -> None:
    tips = _main_tips(repository, deadline)
    position, now = " ".join(tip[:12] for tip in tips), timezone.now()
    commits = Commit.objects.filter(
        Q(session__activity=Activity.ENDED) | Q(session__last_event_at__lt=now - _AT_REST),
        Q(judged_at="") | Q(stored_at__gt=now - _WATCHED),
        session__project=repository.project,
    )
    due = list(commits.exclude(judged_at=position).order_by("made_at"))
    if not (tips and due):
        return
    mainline = Mainline(repository.git, tips, due[0].made_at.timestamp(), deadline)
    unchanged = []
    try:
        for commit, work in zip(due, _work_of(repository.project, due), strict=True):
            carriers = mainline.carriers(work)
            kept = carriers - mainline.reverted
            fate = Fate.MERGED if kept else Fate.REVERTED if carriers else ""
            if fate == commit.fate:
                unchanged.append(commit.pk)
                continue
            with transaction.atomic():
                Commit.objects.filter(pk=commit.pk).update(fate=fate, judged_at=position)
                _conclude(family.head(commit.session))
    finally:  # Also when time runs out, or the next run would begin with the same commits.
        Commit.objects.filter(pk__in=unchanged).update(judged_at=position)


def _main_tips(repository: Repository, deadline: Deadline) -> list[str]:
    if not repository.address:
        return []
    names = [MIRRORED_HEAD] if repository.is_mirrored else _USUAL_MAINS
    if followed := FactSettings.of(repository.project).branch:
        names = [followed, f"origin/{followed}"]
    return sorted(set(repository.git.resolve(names, deadline)) - {""})


def _work_of(project: Project, commits: list[Commit]) -> Iterator[Work]:
    edited = FileChange.objects.filter(session__in={each.session_id for each in commits})
    paths = dict(edited.values_list("session").annotate(paths=ArrayAgg("path")))
    opened = PullRequest.objects.filter(
        session__project=project, branch__in={each.branch for each in commits} - {""}
    )
    numbers = defaultdict(set)
    for each in opened:
        numbers[each.branch].add(each.number)
    for commit in commits:
        yield Work(
            commit.sha,
            commit.subject,
            commit.made_at.timestamp(),
            paths=paths.get(commit.session_id, ()),
            # A branch that several were opened from does not say which one took the commit.
            pull_requests=numbers[commit.branch] if len(numbers[commit.branch]) == 1 else (),
        )


def _conclude(head: Session) -> None:
    commits = Commit.objects.filter(session__in=family.member_ids(head))
    subjects = {each.subject for each in commits}
    # Taking back its own commit is part of a session's work.
    fates = {each.fate for each in commits if f'Revert "{each.subject}"' not in subjects}
    outcome = Outcome.SUCCESS if Fate.MERGED in fates else ""
    outcome_from_git(session=head, outcome=Outcome.FAILURE if Fate.REVERTED in fates else outcome)
