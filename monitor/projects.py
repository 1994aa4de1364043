from typing import Any

import msgspec
from django.db import transaction

from monitor import audit, live, reflections
from monitor.engine import PROFILES
from monitor.errors import CognetiError
from monitor.models import Project

DEFAULT_PROJECT = "default"
_PROFILE_FIELDS = ("thresholds", "rules", "scope")


@transaction.atomic
def project_create(
    *, name: str, repo: str = "", actor: audit.Actor = audit.COMMAND_LINE
) -> Project:
    project = Project(name=name, repo=repo)
    project.full_clean()
    project.save()
    audit.record(actor, "created the project", project, project=project)
    live.access_changed()
    return project


def project_named(name: str) -> Project:
    if project := Project.objects.filter(name__iexact=name).first():
        return project
    known = ", ".join(Project.objects.values_list("name", flat=True)[:20])
    raise CognetiError(f"there is no project named {name!r}; the projects are: {known}")


def project_locked(project: Project) -> Project:
    """As it is now, and as it will stay until the transaction ends."""
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)


@transaction.atomic
def project_update(
    *, project: Project, changes: dict[str, Any], actor: audit.Actor | None = None
) -> Project:
    """Without an `actor`, the caller writes the audit entry."""
    project = project_locked(project)
    if any(changes[name] != getattr(project, name) for name in changes.keys() & _PROFILE_FIELDS):
        project.profile_version += 1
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
