from django.db import transaction

from monitor import live
from monitor.accounts import audit
from monitor.lib.errors import CognetiError
from monitor.models import Project

DEFAULT_PROJECT = "default"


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
