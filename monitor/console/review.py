"""The review queue. Decisions come back over the websocket."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from monitor.console.entries import Entry, entry_of
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Event, Reflection, Role, Status, User

PAGE_SIZE = 15
CALLS_SHOWN = 5


class Case(NamedTuple):
    reflection: Reflection
    calls: list[Entry]


def pending_for(user: User) -> QuerySet[Reflection]:
    visible = Reflection.objects.filter(session__project__in=user.visible_projects())
    return visible.filter(injection__status=Status.PENDING)


@requires(Role.VIEWER)
def review(request: UserRequest) -> HttpResponse:
    waiting = pending_for(request.user).select_related("injection", "session__project")
    page = paginate(waiting.order_by("pk"), query_number(request, "page"), PAGE_SIZE)
    calls = _latest_calls(page.items)
    cases = [Case(reflection, calls[reflection.session_id]) for reflection in page.items]
    return render(request, "console/review.html", {"page": page, "cases": cases})


def _latest_calls(reflections: list[Reflection]) -> defaultdict[int, list[Entry]]:
    wanted = Q(pk__in=[])
    for reflection in reflections:
        wanted |= Q(session=reflection.session, step__gt=reflection.session.steps - CALLS_SHOWN)
    calls: defaultdict[int, list[Entry]] = defaultdict(list)
    folders = {each.session_id: each.session.cwd for each in reflections}
    for event in Event.objects.filter(wanted, type="tool_call").order_by("step"):
        calls[event.session_id].append(entry_of(event, folders[event.session_id]))
    return calls
