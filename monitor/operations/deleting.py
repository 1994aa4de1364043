"""Deletes sessions and projects for good, with every copy that Cogneti made of their words."""

from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import BinaryField, Func, IntegerField, Q, QuerySet, Sum, Value
from django.utils import timezone

from monitor import audit, live
from monitor.engine.text import quote
from monitor.errors import CognetiError
from monitor.models import AlertKind, AuditEntry, Project, Session
from monitor.operations import cascade, local_files
from monitor.operations.signals import project_deleted, sessions_deleting
from monitor.otlp.models import Trace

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
    # In the order in which OTLP takes its locks: traces, then sessions.
    for key in family.values():
        _traces_naming(project, key).delete()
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


def _traces_naming(project: Project, key: str) -> QuerySet[Trace]:
    packed = Value(msgspec.msgpack.encode(key), BinaryField())
    position = Func(
        packed, "packed_nodes", function="position", arg_joiner=" IN ", output_field=IntegerField()
    )
    traces = Trace.objects.filter(project=project).alias(position=position)
    return traces.filter(Q(position__gt=0) | Q(key=key))


def _forget(project: Project, sessions: QuerySet[Session]) -> None:
    """Takes their words out of the rows that outlive them."""
    entries = AuditEntry.objects.filter(session__in=sessions)
    entries.update(subject="a deleted session", detail="")
    # An alert about several sessions belongs to the first, and names the others.
    names = {quote(name, 60) for pair in sessions.values_list("key", "title") for name in pair}
    naming = Q(*[("text__contains", name) for name in names - {quote("")}], _connector=Q.OR)
    if naming:
        project.alerts.filter(naming, kind__in=[AlertKind.SILENT, AlertKind.WAITING]).delete()
    sessions_deleting.send(Session, project=project, sessions=sessions)
