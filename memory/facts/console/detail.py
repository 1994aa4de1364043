"""One fact: its evidence, its history, and who was exposed to it."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from memory.facts.console.forms import AnchorForms, anchor_row
from memory.facts.models import Exposure, RetractionRequest
from memory.facts.selectors import fact_named
from monitor.console.guards import UserRequest, query_number, requires
from monitor.engine.actions import describe
from monitor.lib.paging import paginate
from monitor.models import Event, Project, Role, Session

PAGE_SIZE = 15
_RELATED = 50


class Exposed(NamedTuple):
    exposure: Exposure
    session: Session | None
    files: list[str]  # Edited since it read the fact.


@requires(Role.VIEWER)
def fact_page(request: UserRequest, project: Project, fact: int) -> HttpResponse:
    found = fact_named(project, fact)
    readers = paginate(found.exposures.order_by("-pk"), query_number(request, "page"), PAGE_SIZE)
    context = {
        "fact": found,
        "details": {name.replace("_", " "): value for name, value in found.details.items()},
        "source": project.sessions.filter(key=found.session_key).first(),
        "waiting": RetractionRequest.objects.filter(fact=found).select_related("change").first(),
        "anchors": AnchorForms(initial=[anchor_row(each) for each in found.claim.anchors]),
        "history": paginate(
            found.changes.order_by("-pk"), query_number(request, "older"), PAGE_SIZE
        ),
        "page": readers,
        "exposed": _exposed(project, readers.items),
        "related": {
            "Depends on": found.depends_on.all()[:_RELATED],
            "Depending on it": found.dependents.all()[:_RELATED],
            "Supersedes": found.supersedes.all()[:_RELATED],
        },
    }
    return render(request, "facts/fact.html", context)


def _exposed(project: Project, exposures: list[Exposure]) -> list[Exposed]:
    read = project.sessions.filter(key__in=[each.session_key for each in exposures])
    sessions = {session.key: session for session in read.defer("engine_state")}
    afterwards = Q(pk__in=[])
    for each in exposures:
        if session := sessions.get(each.session_key):
            afterwards |= Q(session=session, step__gt=each.step)
    calls = Event.objects.filter(afterwards, type="tool_call").order_by("session", "step")
    files = defaultdict[str, dict[str, None]](dict)
    fields = ("session__key", "data__tool", "data__args", "data__ok")
    for key, tool, args, ok in calls.values_list(*fields).iterator():
        if ok is not False:
            files[key] |= dict.fromkeys(edit.path for edit in describe(str(tool), args).edits)
    return [Exposed(e, sessions.get(e.session_key), list(files[e.session_key])) for e in exposures]
