import math

from django.db.models import Avg, Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import render

from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role
from monitor.protocol import half_life
from monitor.protocol.models import Tracker
from monitor.protocol.pages import charts
from monitor.protocol.pages.rounds import PER_PAGE, ROUNDS_CHARTED
from monitor.protocol.samples import model_fits
from monitor.protocol.versions import protocol_current


@requires(Role.VIEWER)
def adherence(request: UserRequest, project: Project) -> HttpResponse:
    spec = protocol_current(project.pk).spec
    fits = model_fits(project.pk, spec)
    measured = Tracker.objects.filter(rounds__project=project, rounds__adherence__isnull=False)
    sessions = measured.annotate(
        count=Count("rounds"),
        mean=Avg("rounds__adherence"),
        asked=Count("rounds", filter=Q(rounds__asked=True)),
        broke=Count("rounds", filter=Q(rounds__violations__gt=0)),
        latest=Max("rounds__pk"),
    ).prefetch_related("session")
    page = paginate(sessions.order_by("-latest"), query_number(request, "page"), PER_PAGE)
    longest = max(page.items, key=lambda each: each.count, default=None)
    rounds = list(longest.rounds.reverse()[:ROUNDS_CHARTED])[::-1] if longest else []
    context = {
        "project": project,
        "spec": spec,
        "fits": fits,
        "decay": charts.decay(fits, spec.target),
        "page": page,
        "longest": longest,
        "sawtooth": charts.sawtooth(rounds, spec.target),
        "needs": half_life,
        "infinity": math.inf,
    }
    return render(request, "protocol/adherence.html", context)
