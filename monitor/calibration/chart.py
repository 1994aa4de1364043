"""The trade-off: what each candidate catches, against its false alarms."""

from typing import Any

import plotly.graph_objects as go

from monitor.calibration.figures import SessionShare
from monitor.calibration.report import CalibrationReport
from monitor.console.plotting import figure, label

Point = tuple[str, SessionShare, SessionShare]  # A name, its false alarms and what it caught.


def trade_off(report: CalibrationReport, start: str) -> dict[str, Any] | None:
    """`start` names the thresholds that the calibration began with."""
    points = {
        each.name: (each.name, each.figures.false_alarms, each.figures.caught)
        for each in report.distinct
        if each.figures.false_alarms and each.figures.caught
    }
    if not points:
        return None
    traces = [
        _frontier(list(points.values())),
        _dots("Candidates", list(points.values()), "circle", "var(--series-7)", size=8),
        _marked(start, points[report.current.name], "square", "var(--series-3)"),
    ]
    unseen = report.cross_validated
    if report.recommended and unseen and unseen.false_alarms and unseen.caught:
        point = (report.recommended, unseen.false_alarms, unseen.caught)
        traces.append(_marked("Recommended, cross-validated", point, "diamond", "var(--accent)"))
    budget = {"type": "line", "x0": report.budget, "x1": report.budget, "y0": 0, "y1": 1}
    budget |= {"yref": "paper", "line": {"color": "var(--text-faint)", "dash": "dash", "width": 1}}
    axis = {"tickformat": ".1~%", "rangemode": "tozero", "fixedrange": True}
    axis |= {"title_font_size": 12, "title_standoff": 12, "ticklabelstandoff": 8}
    return figure(
        traces,
        shapes=[budget | {"showlegend": True, "name": "Budget"}],
        xaxis=axis | {"title_text": "Successful sessions with a false alarm"},
        yaxis=axis | {"title_text": "Troubled sessions caught"},
    )


def _frontier(points: list[Point]) -> go.Scatter:
    """The most that can be caught at each rate of false alarms, by which `points` are sorted."""
    best: list[Point] = []
    for point in points:
        if not best or point[2].count > best[-1][2].count:
            best.append(point)
    line = {"color": "var(--line)", "shape": "hv", "width": 2}
    return go.Scatter(_places(best), mode="lines", line=line, hoverinfo="skip", showlegend=False)


def _dots(name: str, points: list[Point], symbol: str, colour: str, size: int) -> go.Scatter:
    return go.Scatter(
        _places(points),
        name=name,
        mode="markers",
        marker={"symbol": symbol, "color": colour, "size": size},
        cliponaxis=False,
        hoverinfo="text",
        hovertext=[
            f"<b>{label(title)}</b><br>Caught {caught}<br>False alarms in {alarms}"
            for title, alarms, caught in points
        ],
    )


def _marked(name: str, point: Point, symbol: str, colour: str) -> go.Scatter:
    across, up = (
        {
            "array": [share.high - share.share],
            "arrayminus": [share.share - share.low],
            "color": colour,
            "thickness": 1,
        }
        for share in point[1:]
    )
    return _dots(name, [point], symbol, colour, size=12).update(error_x=across, error_y=up)


def _places(points: list[Point]) -> dict[str, list[float]]:
    return {"x": [point[1].share for point in points], "y": [point[2].share for point in points]}
