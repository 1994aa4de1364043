from datetime import datetime, timedelta
from typing import Any

import numpy as np
import plotly.graph_objects as go
from django.utils import timezone

from memory.lens.models import Entry
from memory.lens.rules.calibration import Calibration
from memory.lens.rules.strength import DAY, FADED, Curve
from monitor.console.plotting import figure, label

_MOST_CHANGES = 200
_POINTS = 120
_FORECAST = (7 * DAY, 180 * DAY)
_HOVER = "%{x|%d %b, %H:%M} UTC: %{y:.2f}<extra></extra>"
_GUIDE = {"color": "var(--text-faint)", "width": 1, "dash": "dot"}


def strength(entry: Entry) -> dict[str, Any]:
    now = timezone.now()
    changes = list(entry.history.exclude(level=None)[:_MOST_CHANGES])[::-1]
    curves = [Curve(each.level or 0, each.created_at, each.half_life) for each in changes] or [
        entry.curve
    ]
    start = curves[0].since
    step = max((now - start) / _POINTS, timedelta(minutes=1))
    past = [
        point
        for curve, until in zip(curves, [*(each.since for each in curves[1:]), now], strict=True)
        for point in _points(curve, curve.since, until, step)
    ]
    ahead = min(max(((entry.fades_at or now) - now) * 1.15, _FORECAST[0]), _FORECAST[1])
    future = [] if entry.pruned else _points(entry.curve, now, now + ahead, ahead / _POINTS)
    marks = go.Scatter(
        name="Change",
        x=[each.created_at.isoformat() for each in changes],
        y=[each.level for each in changes],
        text=[f"<b>{each.get_action_display()}</b><br>{label(each.text)}" for each in changes],
        mode="markers",
        marker={"color": "var(--accent)", "size": 8},
        hovertemplate="%{text}<extra></extra>",
        showlegend=False,
    )
    traces = [
        _line("Strength", past, {"color": "var(--accent)", "width": 2.5}),
        _line("Forecast", future, {"color": "var(--accent)", "width": 1.5, "dash": "dash"}),
        _line("Leaves the lens", [(start, FADED), ((future or past)[-1][0], FADED)], _GUIDE),
        marks,
    ]
    return figure(traces, yaxis={"range": [0, 1.05]}, xaxis={"type": "date"}, dragmode=False)


def calibration(judged: Calibration) -> dict[str, Any]:
    bands = go.Scatter(
        name="Decisions",
        x=[band.confidence for band in judged.bands],
        y=[band.right for band in judged.bands],
        text=[f"n={band.decisions}" for band in judged.bands],
        mode="lines+markers+text",
        textposition="top center",
        cliponaxis=False,
        line={"color": "var(--accent)", "width": 2},
        marker={"size": 10},
        hovertemplate="Stated %{x:.0%}, right %{y:.0%}, %{text}<extra></extra>",
    )
    ideal = go.Scatter(
        name="Right as often as stated",
        x=[0, 1],
        y=[0, 1],
        mode="lines",
        line=_GUIDE,
        hoverinfo="skip",
    )
    return figure(
        [bands, ideal],
        xaxis={"range": [0, 1.05], "tickformat": ".0%", "title": "Stated confidence"},
        yaxis={"range": [-0.05, 1.15], "tickformat": ".0%", "title": "Proved right"},
        dragmode=False,
    )


def _points(
    curve: Curve, start: datetime, end: datetime, step: timedelta
) -> list[tuple[datetime, float]]:
    shares = np.linspace(0, 1, int(abs(end - start) / step) + 2).tolist()
    return [(at, round(curve.at(at), 4)) for at in (start + (end - start) * s for s in shares)]


def _line(name: str, points: list[tuple[datetime, float]], style: dict[str, Any]) -> go.Scatter:
    x, y = [at.isoformat() for at, _ in points], [level for _, level in points]
    return go.Scatter(name=name, x=x, y=y, mode="lines", line=style, hovertemplate=_HOVER)
