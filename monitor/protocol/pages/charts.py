from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import plotly.graph_objects as go

from monitor.console.plotting import figure, label, series_colour
from monitor.lib.wording import counted
from monitor.protocol.models import Round
from monitor.protocol.samples import ModelFit

Figure = dict[str, Any] | None
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
_TOP = 1.1
_LEAST_ROUNDS = 6  # So that a new session is not stretched across the chart.


def sawtooth(rounds: Sequence[Round], target: float) -> Figure:
    """Adherence round by round, with a line before each round that followed a reload."""
    if all(each.adherence is None for each in rounds):
        return None
    reloads = [each for each in rounds if each.reload]
    marks = go.Scatter(
        name="Reload",
        x=[x for each in reloads for x in (each.position - 0.5, each.position - 0.5, None)],
        y=[0, _TOP - 0.03, None] * len(reloads),
        text=[each.get_reload_display() for each in reloads for _ in range(3)],
        mode="lines+markers",
        line={"color": "var(--text-faint)", "width": 1, "dash": "dot"},
        marker={"symbol": "triangle-down", "size": [0, 9, 0] * len(reloads), "line": {"width": 0}},
        hovertemplate="Reload: %{text}<extra></extra>",
    )
    line = go.Scatter(
        name="Adherence",
        x=[each.position for each in rounds],
        y=[each.adherence for each in rounds],
        text=[_violations(each) for each in rounds],
        mode="lines+markers",
        line={"color": "var(--accent)", "width": 2},
        hovertemplate="Round %{x}: %{y:.0%}%{text}<extra></extra>",
    )
    first, last = rounds[0].position, max(rounds[-1].position, _LEAST_ROUNDS)
    return _with_target([line, marks], target, "Round", first - 0.8, last + 0.4)


def decay(fits: Sequence[ModelFit], target: float) -> Figure:
    """Mean adherence by rounds since a reload, with each model's fitted curve."""
    traces, oldest = [], 0
    for index, each in enumerate(fits):
        by_age = defaultdict(list)
        for sample in each.samples:
            by_age[sample.age].append(sample.adherence)
        oldest, colour = max(oldest, *by_age), series_colour(index)
        points = go.Scatter(
            name=label(each.model or "Unknown model"),
            legendgroup=str(index),
            x=list(by_age),
            y=[fmean(values) for values in by_age.values()],
            text=[counted(len(values), "round") for values in by_age.values()],
            mode="markers",
            marker={"color": colour, "symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": 8},
            hovertemplate="%{y:.0%} over %{text}<extra></extra>",
        )
        traces.append(points)
        if each.fit:
            ages = [max(by_age) * step / 40 for step in range(41)]
            curve = go.Scatter(
                legendgroup=str(index),
                showlegend=False,
                x=ages,
                y=[round(each.fit.expected(age), 4) for age in ages],
                mode="lines",
                line={"color": colour, "width": 2},
                hoverinfo="skip",
            )
            traces.append(curve)
    title = "Rounds since the last reload"
    return _with_target(traces, target, title, -0.3, oldest + 0.3) if traces else None


def _with_target(traces: list[Any], target: float, title: str, left: float, right: float) -> Figure:
    line = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": target,
        "y1": target,
        "line": {"color": "var(--drifting)", "width": 1, "dash": "dash"},
        "name": f"Target, {target:.0%}",
        "showlegend": True,
    }
    return figure(
        traces,
        shapes=[line],
        showlegend=True,
        xaxis={
            "title": {"text": title, "font": {"size": 12}},
            "range": [left, right],
            "dtick": 1 if right - left < 16 else None,
            "fixedrange": True,
        },
        yaxis={"range": [-0.05, _TOP], "tickformat": ".0%", "dtick": 0.25},
    )


def _violations(each: Round) -> str:
    violations = [
        f"Status block {each.completeness:.0%} complete" if each.completeness is not None else "",
        "Asked whether to continue" if each.asked else "",
        counted(each.violations, "rule violation") if each.violations else "",
    ]
    return "".join(f"<br>{violation}" for violation in violations if violation)
