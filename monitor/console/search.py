from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from monitor.cleaning import parse_event
from monitor.console.entries import entry_of
from monitor.console.filters import SearchForm
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Event, Role, Session
from monitor.sessions import search

PAGE_SIZE = 30
MOST_NAMED = 10


@requires(Role.VIEWER)
def search_page(request: UserRequest) -> HttpResponse:
    form = SearchForm(request.GET, request.user.visible_projects())
    query = form.cleaned_data["q"] if form.is_valid() else ""
    sessions = Session.objects.filter(
        search.sessions_matching(query), project__in=form.chosen_projects() if query else []
    )
    # Where no one event holds every term, those that hold some show why the session matches.
    whole = Event.objects.filter(search.matching(query))
    partial = search.matching(query, Q.OR) & ~Q(session__in=whole.values("session"))
    events = Event.objects.filter(search.matching(query) | partial, session__in=sessions)
    events = events.select_related("session__project").order_by("-pk")
    page = paginate(events, query_number(request, "page"), PAGE_SIZE)
    hits = [
        (event, entry_of(event, event.session.cwd), _snippet(event, query)) for event in page.items
    ]
    named = sessions.filter(search.sessions_named(query)).select_related("project").order_by("-pk")
    named = named.exclude(pk__in=[event.session_id for event in page.items])
    context = {"form": form, "query": query, "page": page, "hits": hits}
    context["named"] = [] if page.previous else named[:MOST_NAMED]
    return render(request, "console/search.html", context)


def _snippet(event: Event, query: str) -> search.Snippet:
    return search.snippet(search.text_of(parse_event(event.data), failed=True), query)
