"""Works out which entries are in a session's context, from what was delivered to it."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q, QuerySet

from memory.lens.models import Showing
from monitor.models import Project


@dataclass
class Context:
    shown_at: dict[int, datetime] = field(default_factory=dict)
    recalled_at: dict[int, datetime] = field(default_factory=dict)  # Brought up at a prompt.


def last_lens(project: Project, agent: str) -> list[int]:
    """The entries of the last lens that anyone got, or that `agent` got if it is named."""
    rows = _reached(project).exclude(occasion=Showing.Occasion.PROMPT)
    last = (rows.filter(agent=agent) if agent else rows).last()
    return last.entries if last else []


def context(project: Project, session_key: str) -> Context:
    seen = Context()
    for showing in _reached(project).filter(session_key=session_key):
        if showing.occasion == Showing.Occasion.START:
            seen = Context()
        shown = dict.fromkeys(showing.entries, showing.at)
        seen.shown_at |= shown
        if showing.occasion == Showing.Occasion.PROMPT:
            seen.recalled_at |= shown
        for entry in showing.retracted:
            seen.shown_at.pop(entry, None)
    return seen


def _reached(project: Project) -> QuerySet[Showing]:
    reached = Q(injection=None) | Q(injection__sent_at__isnull=False)
    return Showing.objects.filter(reached, project=project).order_by("pk")
