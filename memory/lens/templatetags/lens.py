from typing import Any

from django import template
from django.utils.html import format_html

from memory.lens import showings
from memory.lens.models import Entry
from monitor.engine.text import one_line
from monitor.models import Session

register = template.Library()
_MOST_LISTED = 12


@register.simple_tag
def session_link(links: dict[str, Session], key: str) -> str:
    if session := links.get(key):
        return format_html(
            '<a href="{}">{}</a>', session.get_absolute_url(), one_line(str(session), 50)
        )
    return one_line(key, 50)


@register.inclusion_tag("lens/_shown.html")
def shown_to(session: Session) -> dict[str, Any]:
    shown = showings.context(session.project, session.key).shown_at
    entries = Entry.objects.filter(pk__in=shown).strongest_first()[:_MOST_LISTED]
    return {"entries": entries, "more": max(len(shown) - _MOST_LISTED, 0)}
