"""One session's pages, and the parts that they fetch."""

from http import HTTPStatus
from typing import Any

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from monitor.cleaning.values import storable
from monitor.console import conversation, session_charts
from monitor.console.entries import entry_of
from monitor.console.guards import UserRequest, query_number, requires
from monitor.console.session_actions import SessionForm
from monitor.costs.spend import SUMS
from monitor.ingest.budgets import budgets_of
from monitor.lib.paging import Page, paginate
from monitor.models import Injection, Role, Session
from monitor.sessions import family, search
from monitor.trajectories import export

INJECTIONS_PER_PAGE = 8
HITS_PER_PAGE = 50
MAX_BRANCHES = 100
MAX_MODELS = 10
_ROUNDING = 0.01  # The share by which two price lists may differ.


@requires(Role.VIEWER)
def session_page(request: UserRequest, session: Session) -> HttpResponse:
    chosen = _chosen(request, session)
    opening = chosen or (0 if session.has_ended else session.event_count)
    context = _heading(session)
    totals, ancestors = context["totals"], context["ancestors"]
    has_family = totals.subagents or ancestors
    context |= {
        "tree": has_family and family.tree([session, *ancestors][-1], MAX_BRANCHES),
        "budgets": budgets_of(session, totals),
        "spends": session.spends.values("model").annotate(**SUMS).order_by("model")[:MAX_MODELS],
        "unlogged_cost": _unlogged_cost(session, totals),
        "settings_form": SessionForm(session),
        "strip": session_charts.strip(session),
        "chosen": chosen,
        # The conversation fetches its own news, so an update of the page has no use for it.
        "stretch": "Cogneti-Live" not in request.headers
        and conversation.stretch_around(session, opening),
        "told": _told(session, query_number(request, "page")),
    }
    return render(request, "console/session.html", context)


@requires(Role.VIEWER)
def charts_page(request: UserRequest, session: Session) -> HttpResponse:
    last = min(query_number(request, "to") or session.steps, session.steps)
    first = min(query_number(request, "from") or 1, last)
    context = _heading(session) | {
        "charts": session.steps and session_charts.charts(session, first, last),
        "zoom": (first, last) if last - first + 1 < session.steps else None,
    }
    return render(request, "console/session_charts.html", context)


@requires(Role.VIEWER)
def stretch(request: UserRequest, session: Session) -> HttpResponse:
    """More of the conversation: `before` an event, `after` one whose id is `last`, or around."""
    before, after = query_number(request, "before"), query_number(request, "after")
    if before:
        found = conversation.stretch_upto(session, before - 1)
    elif "after" not in request.GET:
        found = conversation.stretch_around(session, _chosen(request, session))
    else:
        last = storable(request.GET.get("last", ""))
        # A late span can rewrite what the page already shows.
        if after and not session.events.filter(seq=after, key=last).exists():
            return HttpResponse(status=HTTPStatus.RESET_CONTENT)
        found = conversation.stretch(session, after=after)
    context = {"stretch": found, "has_top": "after" in request.GET, "has_bottom": bool(before)}
    return render(request, "console/_stretch.html", context)


@requires(Role.VIEWER)
def call(request: UserRequest, session: Session, seq: int) -> HttpResponse:
    """What a call's line opens to."""
    entry = entry_of(get_object_or_404(session.events, seq=seq), session.cwd)
    return render(request, "console/_call.html", {"entry": entry})


@requires(Role.VIEWER)
def find(request: UserRequest, session: Session) -> HttpResponse:
    """The events of one `kind`, or those that match `q`, going away from `after` or `before`."""
    query = storable(request.GET.get("q", ""))
    kind = request.GET.get("kind", "")
    events = conversation.landmarks(session, kind) if kind else conversation.matches(session, query)
    if before := query_number(request, "before"):
        events = events.filter(seq__lt=before).order_by("-seq")
    else:
        events = events.filter(seq__gt=query_number(request, "after")).order_by("seq")
    page = paginate(events, 1, HITS_PER_PAGE)
    entries = [entry_of(event, session.cwd) for event in page.items]
    hits = [
        (entry, query and search.snippet(search.text_of(entry.event, failed=True), query))
        for entry in entries
    ]
    return render(request, "console/_found.html", {"session": session, "hits": hits, "page": page})


def _chosen(request: UserRequest, session: Session) -> int:
    """The number of the event that the address names, or 0."""
    step = query_number(request, "step")
    return conversation.seq_of_step(session, step) if step else query_number(request, "event")


def _heading(session: Session) -> dict[str, Any]:
    latest = session.events.filter(type="tool_call", step=session.steps)
    return {
        "session": session,
        "topic": f"sessions:{session.pk}",
        "totals": family.totals_of(session),
        "ancestors": list(family.ancestors(session)),
        "metrics": latest.values_list("reading__metrics", flat=True).first(),
    }


def _unlogged_cost(session: Session, totals: family.Totals) -> float:
    gap = (session.reported_cost or 0) - (totals.cost or 0)
    return gap if gap > _ROUNDING * (totals.cost or 0) else 0


def _told(session: Session, number: int) -> Page[Injection]:
    injections = session.injections.select_related("reflection").order_by("-pk")
    return paginate(injections, number, INJECTIONS_PER_PAGE)


@requires(Role.VIEWER)
def download(request: UserRequest, session: Session) -> HttpResponseBase:
    attachment = content_disposition_header(True, f"session-{session.pk}.jsonl")
    return StreamingHttpResponse(
        export.stream(session),
        content_type="application/x-ndjson",
        headers={"Content-Disposition": attachment},
    )
