from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render

from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.errors import ConflictError
from monitor.lib.paging import paginate
from monitor.models import Activity, Project, Role
from monitor.protocol.models import Phase, Tracker
from monitor.protocol.pages import charts
from monitor.protocol.rounds import rounds_control
from monitor.protocol.tracked_session import TrackedSession
from monitor.protocol.versions import protocol_current

PER_PAGE = 25
ROUNDS_CHARTED = 120


@requires(Role.VIEWER)
def rounds(request: UserRequest, project: Project) -> HttpResponse:
    """Every session whose findings are counted, those under way first."""
    place = Case(
        When(session__activity=Activity.ENDED, then=1),
        When(phase__in=[Phase.RUNNING, Phase.PAUSED], then=0),
        default=1,
    )
    trackers = Tracker.objects.filter(session__project=project).exclude(phase="")
    trackers = trackers.select_related("session").defer("session__engine_state", "session__profile")
    page = paginate(trackers.order_by(place, "-pk"), query_number(request, "page"), PER_PAGE)
    protocol = protocol_current(project.pk)
    context = {
        "project": project,
        "page": page,
        "tracked_sessions": [TrackedSession(each.session, each, protocol) for each in page.items],
    }
    return render(request, "protocol/rounds.html", context)


@requires(Role.VIEWER, to_post=Role.OPERATOR)
def session_rounds(request: UserRequest, project: Project, tracker: int) -> HttpResponse:
    """One session's rounds. A post pauses, resumes or stops them."""
    found = get_object_or_404(
        Tracker.objects.select_related("session"), session__project=project, pk=tracker
    )
    if request.method == "POST":
        return _control(request, project, found)
    newest = found.rounds.reverse()
    target = (protocol := protocol_current(project.pk)).spec.target
    context = {
        "project": project,
        "tracked": TrackedSession(found.session, found, protocol),
        "page": paginate(newest, query_number(request, "page"), PER_PAGE),
        "agents": found.agents.select_related("session").order_by("-pk")[:PER_PAGE],
        "sawtooth": charts.sawtooth(list(newest[:ROUNDS_CHARTED])[::-1], target),
    }
    return render(request, "protocol/session.html", context)


def _control(request: UserRequest, project: Project, tracker: Tracker) -> HttpResponse:
    phase = request.POST.get("phase")
    if phase not in (Phase.RUNNING, Phase.PAUSED, Phase.STOPPED):
        return HttpResponseBadRequest("`phase` must be running, paused or stopped.")
    try:
        rounds_control(session=tracker.session, phase=Phase(phase), actor=request.user)
    except ConflictError as error:
        messages.error(request, str(error))
    match request.POST.get("back"):
        case "list":
            return redirect("protocol:rounds", project.pk)
        case "session":
            return redirect(tracker.session)
    return redirect("protocol:session", project.pk, tracker.pk)
