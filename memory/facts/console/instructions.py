"""The instruction files on the project's branch, their stale lines, and the patch for those."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from memory.facts import stale
from memory.facts.models import FactSettings
from monitor.console.guards import UserRequest, requires
from monitor.models import Project, Role


@requires(Role.VIEWER)
def index(request: UserRequest, project: Project) -> HttpResponse:
    files = project.instruction_files.defer("text", "line_marks").order_by("path")
    context = {
        "files": files.annotate(stale=Count("stale_lines")),
        "lines": stale.stale_lines(project),
        "patch": stale.patch_of(project),
        "settings": FactSettings.of(project),
    }
    return render(request, "facts/instructions.html", context)


@requires(Role.VIEWER)
def patch(request: UserRequest, project: Project) -> HttpResponse:
    attachment = content_disposition_header(True, "instructions.patch")
    return HttpResponse(
        stale.patch_of(project),
        content_type="text/x-diff; charset=utf-8",
        headers={"Content-Disposition": attachment},
    )
