"""Tags and filters that every template has, with no `{% load %}`."""

import json
from datetime import datetime
from typing import Any

from django import template
from django.template import RequestContext
from django.template.defaulttags import querystring
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import slugify

from monitor.cleaning.redaction import redact
from monitor.costs.prices import dollars
from monitor.engine.text import unframed
from monitor.ingest.summary import SPARKLINE_STEPS
from monitor.models import Session
from monitor.sessions.changes import changes_of, meetings

register = template.Library()
register.filter(unframed)
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"), (0.001, "ms"))
_SPANS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
_MAGNITUDES = ((10**9, "B"), (10**6, "M"), (10**3, "k"))


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in templates/parts/icons.html."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def badge(text: str, tone: str = "", symbol: str = "") -> SafeString:
    """`tone` is a state, or good, warn, bad or info."""
    return format_html('<span class="badge {}">{}{}</span>', tone, symbol and icon(symbol), text)


@register.simple_tag
def state_badge(state: str) -> SafeString:
    return badge(state.capitalize(), state, state) if state else badge("Not scored", "", "unknown")


@register.simple_tag
def sparkline(values: list[int]) -> SafeString:
    """Scores from 0 to 100, with the latest at the right edge."""
    if not values:
        return SafeString()
    shown = values[-SPARKLINE_STEPS:] * (2 if len(values) == 1 else 1)
    gap = 100 / (len(shown) - 1)
    points = " ".join(f"{index * gap:.0f},{100 - value}" for index, value in enumerate(shown))
    return format_html(
        '<svg class="sparkline" viewBox="0 -8 100 116" preserveAspectRatio="none" '
        'aria-hidden="true"><polygon points="0,108 {0} 100,108"/><polyline points="{0}"/></svg>',
        points,
    )


@register.simple_tag
def chart(name: str, figure: dict[str, Any], description: str, live: str = "") -> SafeString:
    """Only the data is live, so that the drawing keeps its hover and legend through an update."""
    return format_html(
        '<div id="{0}" class="chart" role="group" aria-label="{1}"></div>'
        '<div id="{0}-data" data-chart="{0}" data-live="{2}" hidden>{3}</div>',
        name,
        description,
        live,
        json.dumps(figure),
    )


@register.simple_tag(takes_context=True)
def nav_link(
    context: RequestContext,
    url: str,
    text: str,
    symbol: str,
    count: int = 0,
    *,
    exact: bool = False,
) -> SafeString:
    if not url:
        return SafeString()
    path = context.request.path
    current = path == url if exact else path.startswith(url)
    return format_html(
        '<a href="{}" aria-current="{}" id="nav-{}">{}{}{}</a>',
        url,
        "page" if current else "false",
        slugify(text),
        icon(symbol),
        text,
        badge(str(count), "warn") if count else "",
    )


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, url: str, text: str) -> SafeString:
    current = "page" if context.request.path == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, text)


@register.simple_tag(takes_context=True)
def sorting(context: RequestContext, text: str, key: str, css: str = "") -> SafeString:
    """A column's heading, which sorts by it."""
    return format_html(
        '<th scope="col" class="{}"><a href="{}" aria-current="{}">{}</a></th>',
        css,
        querystring(context, sort=key, page=None),
        "true" if context.request.GET.get("sort") == key else "false",
        text,
    )


@register.simple_tag
def lines(added: int, removed: int) -> SafeString:
    return format_html(
        '<span class="lines"><ins>+{}</ins> <del>&minus;{}</del></span>',
        f"{added:,}",
        f"{removed:,}",
    )


@register.inclusion_tag("console/_changes.html")
def changes_card(session: Session) -> dict[str, Any]:
    met = meetings([session]).get(session.pk)
    return {"session": session, "changes": changes_of(session), "met": met}


@register.filter
def elapsed(moment: datetime | None, suffix: str = "") -> str:
    """Time from or until `moment`, which the page keeps counting."""
    if moment is None:
        return ""
    seconds = abs((timezone.now() - moment).total_seconds())
    size, unit = next((span for span in _SPANS if seconds >= span[0]), _SPANS[-1])
    return format_html(
        '<time datetime="{}" data-elapsed="{}">{} {}{}</time>',
        moment.isoformat(),
        suffix,
        int(seconds // size),
        unit,
        suffix,
    )


@register.filter
def ago(moment: datetime | None) -> str:
    return elapsed(moment, " ago")


@register.filter
def clock(moment: datetime | None, form: str = "") -> str:
    """A time of day, or with "dated" its day too, which the page shows in the reader's own zone."""
    if moment is None:
        return ""
    text = f"{moment:%d %b %Y, %H:%M}" if form else f"{moment:%X}"
    return format_html(
        '<time datetime="{}" data-clock="{}">{}</time>', moment.isoformat(), form, text
    )


@register.filter
def duration(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= each[0]), _UNITS[-1])
    return f"{seconds / size:.0f} {unit}"


@register.filter
def compact(number: int | None) -> str:
    if number is None:
        return "unknown"
    number = int(number)
    for size, letter in _MAGNITUDES:
        if number >= size * 0.9995:
            return f"{number / size:.3g}{letter}"
    return str(number)


@register.filter
def money(cost: float | None, unpriced_tokens: int = 0) -> str:
    """What has no known price is never shown as free."""
    if cost is None:
        return "unknown"
    return dollars(cost) + (" + unknown" if unpriced_tokens > 0 else "")


@register.filter
def redacted(text: str) -> str:
    return redact(text)
