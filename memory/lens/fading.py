"""Alerts an operator when an override is about to fade, or is weakened out of the lens."""

from datetime import timedelta

from django.utils import timezone

from memory.lens.models import Entry, EntryAction
from memory.lens.rules.kinds import EntryKind
from monitor.alerts import alert_raise
from monitor.engine.text import quote
from monitor.models import AlertKind, Project, Token

NOTICE = timedelta(days=3)


def fading_overrides(project: Project, token: Token | None = None) -> list[Entry]:
    overrides = Entry.objects.filter(project=project, kind=EntryKind.OVERRIDE).servable()
    return list(filter(is_going, overrides.open_to(token).strongest_first()))


def is_going(entry: Entry) -> bool:
    """Whether the entry has faded, or will within the notice period."""
    return not entry.pruned and bool(entry.fades_at and entry.fades_at < timezone.now() + NOTICE)


def warn(project: Project, entry: Entry) -> None:
    """Alerts once for fading and once for weakening. Restoring or unpinning resets both."""
    leases = entry.history.filter(action__in=[EntryAction.RESTORED, EntryAction.UNPINNED]).count()
    is_live = entry.status == "live"
    notice = f"fades out of the lens on {entry.fades_at:%Y-%m-%d}. Pin it to keep it."
    if not is_live:
        notice = "was weakened out of the lens. Restore it if it still holds."
    alert_raise(
        project=project,
        kind=AlertKind.ATTENTION,
        episode=f"lens:{entry.pk}:{entry.reinforcements + leases}:{is_live}",
        text=f"The override {quote(entry.text)} {notice}",
        path=entry.get_absolute_url(),
    )
