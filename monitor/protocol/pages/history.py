from difflib import unified_diff

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role
from monitor.protocol import document
from monitor.protocol.models import Version
from monitor.protocol.versions import protocol_current, protocol_save

PER_PAGE = 25
_TONES = {"+": "good", "-": "bad", "@": "soft"}


@requires(Role.VIEWER)
def history(request: UserRequest, project: Project) -> HttpResponse:
    versions = project.protocol_versions.defer("content")
    page = paginate(versions, query_number(request, "page"), PER_PAGE)
    return render(request, "protocol/history.html", {"project": project, "page": page})


@requires(Role.VIEWER, to_post=Role.OPERATOR)
def version(request: UserRequest, project: Project, number: int) -> HttpResponse:
    """Shows what a version changed. A post restores it, as a new version."""
    shown = get_object_or_404(project.protocol_versions, number=number)
    if request.method == "POST":
        note = f"Restored version {number}"
        saved = protocol_save(project=project, spec=shown.spec, actor=request.user, note=note)
        messages.success(request, f"{note}, as version {saved.number}.")
        return redirect("protocol:history", project.pk)
    before = project.protocol_versions.filter(number=number - 1).first()
    context = {
        "project": project,
        "version": shown,
        "document": document.render(shown.spec),
        "changes": before and _changes(before, shown),
        "in_force": protocol_current(project.pk) == shown,
    }
    return render(request, "protocol/version.html", context)


def _changes(before: Version, after: Version) -> list[tuple[str, str]]:
    old, new = (document.render(each.spec).splitlines() for each in (before, after))
    lines = list(unified_diff(old, new, lineterm=""))[3:]
    return [(_TONES.get(line[0], ""), "⋯" if line[0] == "@" else line) for line in lines]
