from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import plotly.graph_objects as go
from django.db.models import QuerySet
from django.http import HttpRequest

from monitor.cleaning.values import storable
from monitor.console.guards import query_number
from monitor.console.plotting import figure
from monitor.lib.paging import Page, Row, paginate

PAGE_SIZE = 25


def page_of(request: HttpRequest, rows: QuerySet[Any, Row], size: int = PAGE_SIZE) -> Page[Row]:
    return paginate(rows, query_number(request, "page"), size)


def search_text(request: HttpRequest) -> str:
    return storable(request.GET.get("q", "")[:200]).strip()


def daily_bars(days: Sequence[date], series: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    """The first series stands out, and a second is muted."""
    bars = [
        go.Bar(name=name, x=[day.isoformat() for day in days], y=counts, marker_color=colour)
        for (name, counts), colour in zip(
            series.items(), ("var(--accent)", "var(--line)"), strict=False
        )
    ]
    tallest = max(map(sum, zip(*series.values(), strict=True)))
    return figure(
        bars,
        barmode="stack",
        hovermode="x unified",
        legend={"traceorder": "normal"},
        xaxis={"fixedrange": True, "tickformat": "%b %-d"},
        yaxis={"dtick": 1} if tallest < 5 else {},
    )
