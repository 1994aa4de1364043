"""A file's page: the sessions that changed it, in any checkout."""

from django.http import HttpResponse
from django.shortcuts import render

from monitor.cleaning.values import storable
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import FileChange, Project, Role

PAGE_SIZE = 50


@requires(Role.VIEWER)
def file_page(request: UserRequest, project: Project) -> HttpResponse:
    path = storable(request.GET.get("path", ""))
    changes = FileChange.objects.filter(session__project=project, path=path)
    changes = changes.select_related("session__verdicts").defer("session__engine_state")
    page = paginate(changes.order_by("-changed_at"), query_number(request, "page"), PAGE_SIZE)
    return render(request, "console/file.html", {"project": project, "path": path, "page": page})
