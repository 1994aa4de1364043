from typing import Any

from django import template
from django.template import RequestContext

from monitor.models import Session
from monitor.protocol.models import Tracker
from monitor.protocol.tracked_session import TrackedSession
from monitor.protocol.versions import protocol_current

register = template.Library()


@register.inclusion_tag("protocol/_card.html", takes_context=True)
def protocol_card(context: RequestContext, session: Session) -> dict[str, Any]:
    tracker = Tracker.objects.select_related("run__session").filter(session=session).first()
    tracked = tracker and TrackedSession(session, tracker, protocol_current(session.project_id))
    return {"user": context["user"], "session": session, "tracked": tracked}


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
