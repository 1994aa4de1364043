from typing import Any

from django import template
from django.template import RequestContext

from monitor import family
from monitor.engine.detectors import DETECTORS
from monitor.evidence.models import Outcome, Verdicts
from monitor.models import Session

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
