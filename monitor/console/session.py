"""One session's page."""

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from monitor.console import session_charts
from monitor.console.guards import UserRequest, query_number, requires
from monitor.console.session_actions import SessionForm
from monitor.console.timeline import seq_of_step, timeline
from monitor.costs.spend import SUMS
from monitor.ingest.budgets import budgets_of
from monitor.lib.paging import Page, paginate
from monitor.models import Injection, Role, Session
from monitor.sessions import family
from monitor.trajectories import export

INJECTIONS_PER_PAGE = 8
STEPS_AFTER_CHOSEN = 3
MAX_BRANCHES = 100
MAX_MODELS = 10
_ROUNDING = 0.01  # The share by which two price lists may differ.


@requires(Role.VIEWER)
def session_page(request: UserRequest, session: Session) -> HttpResponse:
    last = min(query_number(request, "to") or session.steps, session.steps)
    first = min(query_number(request, "from") or 1, last)
    chosen = query_number(request, "step")
    shown = chosen + STEPS_AFTER_CHOSEN if chosen else last
    upto = query_number(request, "upto") or (shown < session.steps and seq_of_step(session, shown))
    latest = session.events.filter(type="tool_call", step=session.steps)
    totals, ancestors = family.totals_of(session), list(family.ancestors(session))
    has_family = totals.subagents or ancestors
    context = {
        "session": session,
        "totals": totals,
        "ancestors": ancestors,
        "tree": has_family and family.tree([session, *ancestors][-1], MAX_BRANCHES),
        "budgets": budgets_of(session, totals),
        "spends": session.spends.values("model").annotate(**SUMS).order_by("model")[:MAX_MODELS],
        "unlogged_cost": _unlogged_cost(session, totals),
        "settings_form": SessionForm(session),
        "metrics": latest.values_list("reading__metrics", flat=True).first(),
        "charts": session.steps and session_charts.charts(session, first, last),
        "zoom": (first, last) if last - first + 1 < session.steps else None,
        "chosen": chosen,
        "in_the_past": bool(upto),
        "timeline": timeline(session, upto or session.event_count),
        "told": _told(session, query_number(request, "page")),
    }
    return render(request, "console/session.html", context)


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
