"""Changes the settings of a project or a session, and withdraws what they now rule out."""

from datetime import timedelta
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from monitor import live
from monitor.accounts import audit
from monitor.accounts.projects import project_locked
from monitor.engine import PROFILES
from monitor.lib.errors import CognetiError
from monitor.models import Project, Session
from monitor.outbox import reflections
from monitor.sessions.locking import session_locked

_PROFILE_FIELDS = ("thresholds", "rules", "scope")


@transaction.atomic
def session_update(*, session: Session, changes: dict[str, Any], actor: audit.Actor) -> Session:
    session = session_locked(session)
    if changed := audit.apply_changes(session, changes):
        session.clean_fields({field.name for field in Session._meta.fields} - changes.keys())
        session.save()
        reflections.withdraw_unwanted(session.project)
        audit.record(actor, "changed the session", session, project=session.project, detail=changed)
        live.sessions_changed(session.project_id, [session.pk])
    return session


def session_snooze(*, session: Session, hours: int, actor: audit.Actor) -> Session:
    """Zero hours wakes it."""
    until = timezone.now().replace(microsecond=0) + timedelta(hours=hours) if hours else None
    return session_update(session=session, changes={"snoozed_until": until}, actor=actor)


@transaction.atomic
def project_update(
    *, project: Project, changes: dict[str, Any], actor: audit.Actor | None = None
) -> Project:
    """Without an `actor`, the caller writes the audit entry."""
    project = project_locked(project)
    if any(changes[name] != getattr(project, name) for name in changes.keys() & _PROFILE_FIELDS):
        project.profile_version += 1
    unmuted = set(project.muted).difference(changes.get("muted", project.muted))
    project.dismissals = {name: n for name, n in project.dismissals.items() if name not in unmuted}
    changed = audit.apply_changes(project, changes)
    _check_profiles(project)
    project.full_clean()
    project.save()
    reflections.withdraw_unwanted(project)
    if actor and changed:
        audit.record(actor, "changed the project", project, project=project, detail=changed)
    return project


def _check_profiles(project: Project) -> None:
    try:
        for name in PROFILES:
            project.profile(name)
    except msgspec.ValidationError as error:
        raise CognetiError(str(error).replace("`$.", "`")) from error
