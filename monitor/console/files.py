"""A file's page: the sessions that changed it, in any checkout."""

from pathlib import PurePosixPath

from django.http import HttpResponse
from django.shortcuts import render

from monitor.cleaning.values import storable
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import FileChange, Project, Role
from monitor.sessions import family

PAGE_SIZE = 50


@requires(Role.VIEWER)
def file_page(request: UserRequest, project: Project) -> HttpResponse:
    path = storable(request.GET.get("path", ""))
    changes = FileChange.objects.filter(session__project=project, path=path)
    changes = changes.select_related("session__verdicts").defer("session__engine_state")
    changes = changes.annotate(person=family.Person("session"))
    page = paginate(changes.order_by("-changed_at"), query_number(request, "page"), PAGE_SIZE)
    context = {"project": project, "path": path, "name": PurePosixPath(path).name, "page": page}
    return render(request, "console/file.html", context)
