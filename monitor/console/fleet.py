"""The fleet: every session that the user may see, worst first."""

from django.db.models import Count, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import render

from monitor.console.filters import PARENT, FleetFilter
from monitor.console.guards import UserRequest, query_number, requires
from monitor.engine.reading import State
from monitor.ingest import summary
from monitor.lib.paging import paginate
from monitor.models import Activity, Role, Session
from monitor.sessions import changes, family

PAGE_SIZE = 50


@requires(Role.VIEWER)
def fleet(request: UserRequest) -> HttpResponse:
    form = FleetFilter(request.GET, request.user.visible_projects())
    sessions = form.sessions().annotate(parent_title=Subquery(PARENT.values("title")))
    sessions = sessions.select_related("project", "verdicts").defer("engine_state", "profile")
    page = paginate(sessions, query_number(request, "page"), PAGE_SIZE)
    totals, met = family.totals(page.items), changes.meetings(page.items)
    context = {
        "form": form,
        "page": page,
        "rows": [(each, totals[each.pk], met.get(each.pk)) for each in page.items],
        "counts": _counts(form.chosen_projects()),
    }
    return render(request, "console/fleet.html", context)


def _counts(projects: list[int]) -> dict[str, int]:
    running = Session.objects.filter(project__in=projects, rank__lt=summary.ENDED)
    return running.aggregate(
        trouble=Count("pk", filter=Q(state__in=[State.STUCK, State.DEGRADED])),
        **{each.value: Count("pk", filter=Q(activity=each)) for each in Activity},
    )
