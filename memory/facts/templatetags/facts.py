from typing import Any

from django import template
from django.utils.safestring import SafeString

from memory.facts.checking.verdicts import Result, Status
from memory.facts.models import Cause, Fact, StaleLine
from memory.facts.selectors import awaiting_review
from monitor.console.tags import badge
from monitor.models import Project, Session
from monitor.outbox.footprint import footprint

register = template.Library()
_SHOWN = 6
_RESULTS = {
    Result.HOLDS: ("good", "check"),
    Result.CONTRADICTED: ("bad", "cross"),
    Result.UNKNOWN: ("", "unknown"),
}


@register.simple_tag
def fact_badge(fact: Fact) -> SafeString:
    if fact.is_held:
        return badge("Held", "warn", "waiting")
    if fact.cause:
        return badge(Cause(fact.cause).label, "bad", "cross")
    if fact.status == Status.VERIFIED:
        return badge("Verified", "good", "check")
    return badge("Active", "", "unknown")


@register.simple_tag
def result_badge(result: Result) -> SafeString:
    return badge(result.capitalize(), *_RESULTS[result])


@register.simple_tag
def review_label(project: Project) -> str:
    count = awaiting_review(project).count()
    return f"Review ({count})" if count else "Review"


@register.simple_tag
def instructions_label(project: Project) -> str:
    count = StaleLine.objects.filter(file__project=project).count()
    return f"Instructions ({count} stale)" if count else "Instructions"


@register.inclusion_tag("facts/_read.html")
def facts_read_by(session: Session) -> dict[str, Any]:
    """The facts that a session was given, with those since refuted first."""
    read = Fact.objects.filter(project=session.project_id, exposures__session_key=session.key)
    facts = list(read.defer("search").order_by("-cause", "-pk")[: _SHOWN + 1])
    return {"session": session, "facts": facts[:_SHOWN], "has_more": len(facts) > _SHOWN}


@register.inclusion_tag("facts/_footprint.html")
def footprint_of(session: Session) -> dict[str, Any]:
    shares = footprint(session) if session.can_be_told else []
    return {"session": session, "shares": shares, "tokens": sum(each.tokens for each in shares)}
