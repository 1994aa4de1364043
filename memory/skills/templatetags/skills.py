import re
from typing import Any

from django import template
from django.db.models import Count, Max
from django.utils.safestring import SafeString

from memory.skills.models import Outcome, Trace
from monitor.console.tags import badge
from monitor.engine.text import one_line
from monitor.models import Session

SHOWN_PER_SESSION = 4
_IMPORTS = re.compile(r"\A(?:\s*(?:from \S+ )?import .*\n)+(?=\s*\S)")
_TREND_TONES = {"new": "info", "rising": "bad", "falling": "good"}
_OUTCOME_TONES = {
    Outcome.PASSED: "good",
    Outcome.HIT: "info",
    Outcome.RECALLED: "info",
    Outcome.UNVERIFIED: "warn",
    Outcome.FAILED: "bad",
    Outcome.ERROR: "bad",
}

register = template.Library()


@register.filter
def headline(task: str, length: int = 160) -> str:
    """A task that is a stub of code says little until after its imports."""
    return one_line(_IMPORTS.sub("", task), length)


@register.filter
def spelled(cause: str) -> str:
    return cause.replace("_", " ").capitalize()


@register.filter
def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


@register.simple_tag
def outcome_badge(trace: Trace) -> SafeString:
    outcome = Outcome(trace.outcome)
    return badge(outcome.label, _OUTCOME_TONES.get(outcome, ""))


@register.simple_tag
def trend_badge(trend: str) -> SafeString:
    return badge(trend.capitalize(), _TREND_TONES.get(trend, ""))


@register.inclusion_tag("skills/_session_card.html")
def session_skills(session: Session) -> dict[str, Any]:
    errors = session.errors.values("cluster").annotate(count=Count("pk"), example=Max("example"))
    return {
        "project": session.project_id,
        "errors": errors.order_by("-count", "cluster")[:SHOWN_PER_SESSION],
        "traces": Trace.objects.filter(session=session).order_by("-pk")[:SHOWN_PER_SESSION],
    }
