from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from memory.changelog import Author
from memory.facts.models import Cause
from memory.facts.transfer import exporting, notes, store
from memory.facts.transfer.report import Report
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.errors import CognetiError
from monitor.lib.paging import paginate
from monitor.models import Project, Role

PAGE_SIZE = 50


@requires(Role.VIEWER, to_post=Role.OPERATOR)
def import_page(request: UserRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        try:
            report = _import(request, project)
        except CognetiError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, str(report))
            for line in report.skipped[:5]:
                messages.warning(request, f"Skipped {line.origin}: {line.why}")
        return redirect("facts:import", project.pk)
    uploaded = project.facts.filter(origin__regex=r":\d+$", files=None)
    stale = uploaded.exclude(cause__in=["", Cause.SUPERSEDED]).select_related("retraction")
    page = paginate(stale.order_by("pk"), query_number(request, "page"), PAGE_SIZE)
    return render(request, "facts/import.html", {"page": page})


@requires(Role.VIEWER)
def export(request: UserRequest, project: Project) -> HttpResponse:
    attachment = content_disposition_header(True, f"facts-{project.pk}.json")
    return HttpResponse(
        exporting.export(project),
        content_type="application/json",
        headers={"Content-Disposition": attachment},
    )


def _import(request: UserRequest, project: Project) -> Report:
    author = Author(request.user)
    if not (upload := request.FILES.get("file")):
        raise CognetiError("Choose a file.")
    name, content = upload.name or "", upload.read()
    if name.lower().endswith(".json"):
        return store.store_import(project=project, content=content, author=author)
    return notes.notes_import(project=project, files={name: content}, author=author)
