"""A session over its steps: the strip above its conversation, and the full charts."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import plotly.graph_objects as go
from django.db.models import Min, Q

from monitor.console.plotting import figure, label, series_colour
from monitor.engine.reading import Axes, State
from monitor.models import Reflection, Session

MAX_POINTS = 300
MAX_MARKS = 60
STRIP_COLUMNS = 80
_CONTEXT_TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens")
_LABELLED_SHARE = 0.09  # A narrower band has no room for its name.

Readings = list[dict[str, Any]]


@dataclass
class Column:
    """A run of steps in the strip, with the figures of its first."""

    step: int
    health: float
    state: str
    context: int = 0  # In tokens.
    height: int = 0  # The context as a percentage of the strip's largest.
    mark: str = ""  # The weightiest thing that happened in the run.


def strip(session: Session) -> list[Column]:
    steps = sorted({1 + session.steps * each // STRIP_COLUMNS for each in range(STRIP_COLUMNS)})
    calls = session.events.filter(type="tool_call", step__in=steps).exclude(reading=None)
    sampled = calls.order_by("step").values_list("step", "reading__health", "reading__state")
    if not (columns := [Column(*figures) for figures in sampled]):
        return []
    starts = [column.step for column in columns]

    def column_of(step: int) -> Column:
        return columns[max(bisect_right(starts, step) - 1, 0)]

    # A reply's usage is stored before its calls, so with the step before theirs.
    stepping_in = Q(type="interrupt") | Q(type="approval", data__status="denied")
    replies = Q(type="usage", step__in=[step - back for step in starts for back in (1, 2, 3)])
    found = session.events.filter(replies | stepping_in).order_by("seq")
    for step, kind, data in found.values_list("step", "type", "data"):
        if kind != "usage":
            column_of(step + 1).mark = "a person stepped in"
        else:
            size = sum(data.get(name, 0) for name in _CONTEXT_TOKENS)
            columns[bisect_right(starts, step)].context = size
    for step in session.reflections.values_list("step", flat=True):
        column_of(step).mark = "reflection"
    largest, known = max(column.context for column in columns), 0
    for column in columns:
        column.context = known = column.context or known
        column.height = largest and round(100 * known / largest)
    return columns


def charts(session: Session, first: int, last: int) -> dict[str, Any]:
    """Both figures for a range of steps. A long range is sampled, so its cost is bounded."""
    if session.pruned_at:
        kept = session.events.filter(type="tool_call", step__range=(first, last))
        if not (first := kept.aggregate(first=Min("step", default=0))["first"]):
            return {}
    in_range = session.reflections.filter(step__range=(first, last))
    reflections = list(in_range.order_by("-step")[:MAX_MARKS])
    steps = np.union1d(
        np.linspace(first, last, MAX_POINTS).round(), [each.step for each in reflections]
    )
    calls = session.events.filter(type="tool_call", step__in=steps.astype(int).tolist())
    readings = list(filter(None, calls.order_by("step").values_list("reading", flat=True)))
    span = (first - 0.5, max(last, first + 9) + 0.5)
    return {
        "health": _health(session, readings, reflections, span),
        "axes": _axes(readings, reflections, span),
        "sampled": len(readings) < last - first + 1,
    }


def _health(
    session: Session, readings: Readings, reflections: list[Reflection], span: tuple[float, float]
) -> dict[str, Any]:
    health = {reading["step"]: reading["health"] for reading in readings}
    told = {each.step: f"<br><b>{each.title}</b><br>{label(each.evidence)}" for each in reflections}
    line = go.Scatter(
        name="Health",
        x=list(health),
        y=list(health.values()),
        text=[reading["state"] + told.get(reading["step"], "") for reading in readings],
        mode="lines" if len(health) > 1 else "markers",
        line={"color": "var(--accent)", "width": 2.5},
        hovertemplate="Step %{x}: %{y:.0f}, %{text}<extra></extra>",
    )
    marks = go.Scatter(
        name="Reflection",
        x=[each.step for each in reflections],
        y=[health.get(each.step) for each in reflections],
        mode="markers",
        marker={"symbol": "diamond", "size": 12, "color": "var(--text)"},
        hoverinfo="skip",
    )
    threshold = go.Scatter(
        name="Threshold",
        x=span,
        y=[session.profile["health_threshold"]] * 2,
        mode="lines",
        line={"color": "var(--text-faint)", "width": 1, "dash": "dot"},
        hoverinfo="skip",
    )
    return figure(
        [line, marks, threshold],
        shapes=_bands(readings, span, named=True),
        xaxis={"range": span},
        yaxis={"range": (0, 112), "tickvals": (0, 25, 50, 75, 100)},
    )


def _axes(
    readings: Readings, reflections: list[Reflection], span: tuple[float, float]
) -> dict[str, Any]:
    steps = [reading["step"] for reading in readings]
    lines = [
        go.Scatter(
            name=name.replace("_", " ").capitalize(),
            x=steps,
            y=[reading["axes"][name] for reading in readings],
            mode="lines",
            line={"color": series_colour(index), "width": 1.6},
            hovertemplate="%{y:.2f}",
        )
        for index, name in enumerate(Axes.__struct_fields__)
    ]
    marks = go.Scatter(
        x=[each.step for each in reflections],
        y=[1.04] * len(reflections),
        mode="markers",
        marker={"symbol": "diamond", "size": 8, "color": "var(--text)"},
        hoverinfo="skip",
        showlegend=False,
    )
    return figure(
        [*lines, marks],
        shapes=_bands(readings, span, named=False),
        hovermode="x unified",
        xaxis={"range": span},
        yaxis={"range": (-0.02, 1.1), "tickvals": (0, 0.5, 1)},
    )


def _bands(readings: Readings, span: tuple[float, float], *, named: bool) -> list[dict[str, Any]]:
    bands, start = [], span[0]
    for state, run in groupby(readings, lambda reading: reading["state"]):
        end = list(run)[-1]["step"] + 0.5
        if state != State.FOCUSED:
            wide = named and end - start > _LABELLED_SHARE * (span[1] - span[0])
            bands.append(
                {
                    "type": "rect",
                    "layer": "below",
                    "x0": start,
                    "x1": end,
                    "yref": "paper",
                    "y0": 0,
                    "y1": 1,
                    "fillcolor": f"var(--{state}-soft)",
                    "line": {"width": 0},
                    "label": {
                        "text": state if wide else "",
                        "textposition": "top center",
                        "font": {"size": 11, "color": f"var(--{state})"},
                    },
                }
            )
        start = end
    return bands
