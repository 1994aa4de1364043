"""Deletes sessions and projects for good, with every copy that Cogneti made of their words."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from monitor import live
from monitor.accounts import audit
from monitor.engine.text import quote
from monitor.lib import cascade
from monitor.lib.errors import CognetiError
from monitor.models import AuditEntry, Project, Session
from monitor.oversight import local_files
from monitor.sessions.signals import project_deleted, sessions_deleting, sessions_pre_lock

_SESSIONS_AT_ONCE = 100


class Deleted(NamedTuple):
    sessions: int
    steps: int

    def __str__(self) -> str:
        return f"sessions: {self.sessions:,}, steps: {self.steps:,}"


@transaction.atomic
def session_delete(*, session: Session, actor: audit.Actor) -> Deleted:
    """With its subagents. An agent that goes on reporting starts a new session of that name."""
    project, family = session.project, _family(session)
    sessions_pre_lock.send(Session, project=project, keys=family.values())
    sessions = project.sessions.filter(pk__in=family)
    _lock(sessions)
    deleted = _count(sessions)
    for ids in cascade.batches(family, _SESSIONS_AT_ONCE):
        _forget(project, project.sessions.filter(pk__in=ids))
    cascade.delete(sessions)
    # By number, as its name and title are its own words.
    audit.record(actor, "deleted", f"session {session.pk}", project=project, detail=str(deleted))
    transaction.on_commit(lambda: local_files.sessions_forget(project, {*family.values()}))
    live.sessions_changed(project.pk)
    live.changed(project.pk, "reviews")
    return deleted


def project_delete(*, project: Project, name: str, actor: audit.Actor) -> Deleted:
    """`name` confirms it. It commits as it goes, and if cut short it can be run again."""
    if name.strip().casefold() != project.name.casefold():
        raise CognetiError(f"To delete this project, give its `name`: {project}")
    deleted = _count(project.sessions.all())
    with transaction.atomic():
        project.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        audit.record(actor, "deleted the project", project, project=None, detail=str(deleted))
    local_files.spools_remove(project)
    while batch := dict(project.sessions.values_list("pk", "key")[:_SESSIONS_AT_ONCE]):
        with transaction.atomic():
            _lock(project.sessions.filter(pk__in=batch))
            cascade.delete(project.sessions.filter(pk__in=batch))
        local_files.notes_clear(batch.values())
    with transaction.atomic():
        itself = Project.objects.filter(pk=project.pk)
        _lock(itself)
        AuditEntry.objects.filter(project=project).delete()
        cascade.delete(itself)
        live.access_changed()
    project_deleted.send(Project, project=project)
    return deleted


def _family(session: Session) -> dict[int, str]:
    """The key of each, by id."""
    family = generation = {session.pk: session.key}
    subagents = session.project.sessions.exclude(parent_key="").values_list("pk", "key")
    while generation:
        children = subagents.filter(parent_key__in=generation.values())
        generation = {pk: key for pk, key in children if pk not in family}
        family = family | generation
    return family


def _lock(rows: QuerySet[Session] | QuerySet[Project]) -> None:
    """Waits for whoever is adding to them, and keeps everyone else from it."""
    list(rows.order_by("pk").select_for_update().values_list("pk"))


def _count(sessions: QuerySet[Session]) -> Deleted:
    return Deleted(sessions.count(), sessions.aggregate(steps=Sum("steps", default=0))["steps"])


def _forget(project: Project, sessions: QuerySet[Session]) -> None:
    """Takes their words out of the rows that outlive them."""
    entries = AuditEntry.objects.filter(session__in=sessions)
    entries.update(subject="a deleted session", detail="")
    # An alert about several sessions belongs to the first, and names the others.
    for session in sessions.only("key", "title"):
        for alert in project.alerts.filter(shared_by__contains=[session.pk]):
            alert.shared_by.remove(session.pk)
            alert.session_id = next(iter(alert.shared_by), session.pk)
            for name in {session.key, str(session)}:  # It may have got its title since.
                alert.text = alert.text.replace(quote(name, 60), "a deleted session", 1)
            alert.save()
    sessions_deleting.send(Session, project=project, sessions=sessions)
