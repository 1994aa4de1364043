"""The list of facts, with the chart of their statuses."""

from datetime import timedelta
from typing import Any

import plotly.graph_objects as go
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from memory.facts.checking.git import without_credentials
from memory.facts.console.forms import FilterForm
from memory.facts.models import FactSettings, Tally
from monitor.console.guards import UserRequest, query_number, requires
from monitor.console.plotting import figure
from monitor.lib.paging import paginate
from monitor.models import Project, Role

PAGE_SIZE = 50
_MAX_POINTS = 500
_LEAST_SPAN = timedelta(minutes=6)
_SERIES = {
    "verified": ("--focused", "solid"),
    "active": ("--series-7", "dash"),
    "refuted": ("--degraded", "dot"),
}


@requires(Role.VIEWER)
def index(request: UserRequest, project: Project) -> HttpResponse:
    form = FilterForm(request.GET, project.facts.all())
    rows = form.matching().select_related("retraction").defer("search").order_by("-pk")
    tallies = list(Tally.objects.filter(project=project).order_by("-minute")[:_MAX_POINTS])[::-1]
    context = {
        "form": form,
        "page": paginate(rows, query_number(request, "page"), PAGE_SIZE),
        "tally": tallies[-1] if tallies else None,
        "chart": _chart(tallies) if tallies else None,
        "settings": FactSettings.of(project),
        "repo": without_credentials(project.repo),
    }
    return render(request, "facts/index.html", context)


def _chart(tallies: list[Tally]) -> dict[str, Any]:
    """Each count holds until the next, and the last until now."""
    now = timezone.now().replace(second=0, microsecond=0) + timedelta(minutes=1)
    times = [f"{time:%Y-%m-%d %H:%M}" for time in (*(each.minute for each in tallies), now)]
    span = [f"{min(tallies[0].minute, now - _LEAST_SPAN):%Y-%m-%d %H:%M}", times[-1]]

    def series(name: str, field: str, colour: str, dash: str, **more: Any) -> go.Scatter:
        counts = [getattr(each, field) for each in (*tallies, tallies[-1])]
        line = {"color": f"var({colour})", "dash": dash, "shape": "hv", "width": 2}
        return go.Scatter(name=name, x=times, y=counts, mode="lines", line=line, **more)

    lines = [series(name.capitalize(), name, *look) for name, look in _SERIES.items()]
    saved = series(
        "Tokens saved",
        "saved_tokens",
        "--accent",
        "solid",
        yaxis="y2",
        fill="tozeroy",
        fillcolor="var(--accent-soft)",
    )
    counted = {"rangemode": "tozero", "fixedrange": True, "automargin": True, "nticks": 4}
    return figure(
        [*lines, saved],
        hovermode="x unified",
        xaxis={"anchor": "y2", "fixedrange": True, "range": span, "nticks": 6},
        yaxis=counted | {"domain": [0.34, 1], "title": "Facts"},
        yaxis2=counted
        | {
            "domain": [0, 0.24],
            "title": "Tokens",
            "showgrid": False,
            "zeroline": False,
            "nticks": 2,
        },
    )
