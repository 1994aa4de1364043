from itertools import groupby
from typing import Any

from django import template
from django.template import RequestContext
from django.utils.html import format_html

from monitor.engine.detectors import DETECTORS
from monitor.evidence.funnel import with_links
from monitor.evidence.trials import Turn
from monitor.models import Injection, Outcome, Session, Verdicts
from monitor.sessions import family

register = template.Library()


@register.inclusion_tag("evidence/_session_card.html", takes_context=True)
def evidence_card(context: RequestContext, session: Session) -> dict[str, Any]:
    return {
        "user": context["user"],
        "session": session,
        "head": family.head(session),
        "verdicts": Verdicts.objects.filter(session=session).first(),
        "outcomes": Outcome.choices,
    }


@register.filter
def detector_title(name: str) -> str:
    return DETECTORS[name].title if name in DETECTORS else name


@register.filter
def share_of(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else ""


@register.filter
def with_chains(injections: list[Injection]) -> list[Injection]:
    with_links([each.reflection for each in injections if hasattr(each, "reflection")])
    return injections


@register.filter
def with_repeats(turns: list[Turn]) -> list[tuple[Turn, int]]:
    """Each turn, and how often it came again at once."""
    return [(turn, len([*same]) - 1) for turn, same in groupby(turns)]


@register.filter
def with_interval(figure: str) -> str:
    """Sets the interval apart, so that a narrow column breaks before it and not inside it."""
    value, _, interval = figure.partition(" (")
    return format_html("{} <small>({}</small>", value, interval) if interval else value
