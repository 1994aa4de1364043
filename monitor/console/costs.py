"""Tokens and cost by day, and by whatever they were spent on."""

from datetime import timedelta
from typing import Any

import plotly.graph_objects as go
from django import forms
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from monitor.console.filters import SearchForm
from monitor.console.guards import UserRequest, query_number, requires
from monitor.console.plotting import figure, label, series_colour
from monitor.costs.spend import SUMS
from monitor.lib.paging import paginate
from monitor.models import TRUNKS, PullRequest, Role, Spend
from monitor.sessions import family

PAGE_SIZE = 20
CHARTED_MODELS = 6
ALL_TIME = 36500  # Days.
_BAR_MILLISECONDS = 0.8 * 24 * 3600 * 1000
GROUPS = {
    "model": ["model"],
    "project": ["session__project__name"],
    "person": ["person"],
    "branch": ["branch", "session__project__name"],
    "pull-request": ["pull_request"],
    "session": ["session__title", "session__key", "session"],
}

_OPENED = PullRequest.objects.order_by("-pk").values("url")
_ANNOTATIONS: dict[str, dict[str, Any]] = {
    "person": {"person": family.Person("session")},
    # The one for its branch, whichever session opened it, or else the one that it opened itself.
    "pull-request": {
        "pull_request": Coalesce(
            Subquery(
                _OPENED.filter(
                    session__project=OuterRef("session__project"), branch=OuterRef("branch")
                ).exclude(branch__in=TRUNKS)[:1]
            ),
            Subquery(_OPENED.filter(session=OuterRef("session"))[:1]),
        )
    },
}


class CostFilter(SearchForm):
    days = forms.TypedChoiceField(
        label="Period",
        coerce=int,
        required=False,
        choices=[
            ("", "Last 30 days"),
            (1, "Today (UTC)"),
            (7, "Last 7 days"),
            (365, "Last year"),
            (ALL_TIME, "All time"),
        ],
    )
    by = forms.ChoiceField(
        label="Grouping",
        required=False,
        choices=[
            (name if name != "model" else "", f"By {name.replace('-', ' ')}") for name in GROUPS
        ],
    )


@requires(Role.VIEWER)
def costs(request: UserRequest) -> HttpResponse:
    form = CostFilter(request.GET, request.user.visible_projects())
    projects = form.chosen_projects()
    since = timezone.now().date() - timedelta(days=form.cleaned_data.get("days") or 30)
    ever = Spend.objects.filter(session__project__in=projects)
    spends = ever.filter(day__gt=since)
    by = form.cleaned_data.get("by") or "model"
    named = spends.annotate(**_ANNOTATIONS.get(by, {}))
    page = paginate(_grouped(named, *GROUPS[by]), query_number(request, "page"), PAGE_SIZE)
    context = {
        "form": form,
        "by": by.replace("-", " "),
        "total": spends.aggregate(**SUMS),
        "page": page,
        "rows": [(row[GROUPS[by][0]] or row.get("session__key"), row) for row in page.items],
        "figure": _by_day(spends),
        "has_older": not page.items and ever.filter(day__lte=since).exists(),
        "all_time": ALL_TIME,
    }
    return render(request, "console/costs.html", context)


def _grouped(spends: QuerySet[Spend], *fields: str) -> QuerySet[Spend, Any]:
    sums: QuerySet[Spend, Any] = spends.values(*fields).annotate(**SUMS)
    return sums.order_by(F("dollars").desc(nulls_last=True), F("tokens").desc(), *fields)


def _by_day(spends: QuerySet[Spend]) -> dict[str, Any] | None:
    """Cost where any is known, and otherwise tokens."""
    rows = list(_grouped(spends, "model", "day"))
    if not rows:
        return None
    measure = "dollars" if rows[0]["dollars"] is not None else "tokens"
    series: dict[str, dict[str, float]] = {}
    for row in rows:
        if row[measure] is not None:
            name = row["model"] or "No model named"
            name = name if name in series or len(series) < CHARTED_MODELS else "Others"
            days, day = series.setdefault(name, {}), row["day"].isoformat()
            days[day] = days.get(day, 0) + float(row[measure])
    bars = [
        go.Bar(
            name=label(name),
            width=_BAR_MILLISECONDS,
            x=list(days),
            y=list(days.values()),
            marker_color=series_colour(at),
        )
        for at, (name, days) in enumerate(series.items())
    ]
    last = max(row["day"] for row in rows) + timedelta(days=1)
    first = min(*(row["day"] for row in rows), last - timedelta(days=14)) - timedelta(days=1)
    in_dollars = {"tickprefix": "$", "hoverformat": ",.2f"} if measure == "dollars" else {}
    return figure(
        bars,
        barmode="stack",
        showlegend=True,
        hovermode="x unified",
        xaxis={"type": "date", "range": [str(first), str(last)], "fixedrange": True},
        yaxis=in_dollars or {"ticksuffix": " tokens"},
    )
