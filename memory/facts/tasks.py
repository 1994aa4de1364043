import shutil
from datetime import timedelta

from celery import shared_task
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memory.facts.checking.git import is_url
from memory.facts.history import recall
from memory.facts.models import InstructionFile
from memory.facts.repository import Repository, data_folder
from memory.facts.repository.index import outlines_prune
from memory.facts.transfer.notes import instructions_follow
from memory.facts.verification import following, verifying
from monitor.lib.background import enqueue, periodic
from monitor.models import Project, Session

_BUSY_FOR = timedelta(days=1)


@shared_task
def follow(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        if project.repo:
            following.repository_follow(project)
        instructions_follow(project)


@shared_task
def fetch(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        following.mirror_fetch(project)
        following.repository_follow(project)


@periodic(seconds=3)
def follow_busy() -> None:
    """A laptop links dozens of repositories, of which few are worked on at a time."""
    lately = timezone.now() - _BUSY_FOR
    sessions = Session.objects.filter(project=OuterRef("pk"), last_event_at__gt=lately)
    _follow_each(Project.objects.filter(Q(created_at__gt=lately) | Exists(sessions)))


@periodic(seconds=60)
def follow_all() -> None:
    _follow_each(Project.objects.all())


def _follow_each(projects: QuerySet[Project]) -> None:
    unlinked = Q(pk__in=InstructionFile.objects.values("project"))
    for project_id in projects.filter(~Q(repo="") | unlinked).values_list("pk", flat=True):
        enqueue(follow, project_id)


@periodic(seconds=10)
def fetch_all() -> None:
    for project_id, repo in Project.objects.exclude(repo="").values_list("pk", "repo"):
        if is_url(repo.strip()):
            enqueue(fetch, project_id)


@periodic(seconds=5)
def correct_all() -> None:
    """Sends corrections missed when a read raced a retraction."""
    for project in Project.objects.filter(pk__in=recall.out_of_date().values("fact__project")):
        recall.corrections_send(project)


@periodic(seconds=6 * 3600)
def prune() -> None:
    verifying.pending_expire()
    outlines_prune(data_folder("outlines"))
    mirrors = set(data_folder("mirrors").glob("*"))
    for unused in mirrors - {Repository(project).git.folder for project in Project.objects.all()}:
        shutil.rmtree(unused, ignore_errors=True)
