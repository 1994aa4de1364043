"""Cycles that need no model, and the settings that time them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from memory.changelog import Author
from memory.lens import fading, lenses, showings
from memory.lens.history import TOPIC, change_record
from memory.lens.models import Cycle, Entry, EntryAction, Settings, Showing, Sighting
from memory.lens.proposals import proposals_consolidate
from memory.lens.rules.kinds import EntryKind
from memory.lens.self_model import WINDOW
from monitor import live
from monitor.accounts import audit
from monitor.models import Activity, Project, Source, Status

_SHOWINGS_KEPT = timedelta(days=30)


def lens_refresh(*, project: Project) -> None:
    for entry in fading.fading_overrides(project):
        fading.warn(project, entry)
    if Entry.objects.filter(project=project).servable().exists():
        working = project.sessions.filter(activity=Activity.WORKING)
        for session_id in working.values_list("pk", flat=True):
            _catch_up(project, session_id)
        live.changed(project.pk, TOPIC)
    now = timezone.now()
    Showing.objects.filter(project=project, at__lt=now - _SHOWINGS_KEPT).delete()
    Sighting.objects.filter(session__project=project, at__lt=now - WINDOW).delete()


@transaction.atomic
def _catch_up(project: Project, session_id: int) -> None:
    """Sends new lessons to an agent on a long task, which gets no prompt that would bring them."""
    since = timezone.now() - timedelta(minutes=Settings.of(project).refresh_minutes)
    sessions = project.sessions.filter(pk=session_id, started_at__lt=since)
    session = sessions.select_for_update(no_key=True, skip_locked=True).first()
    if session is None or not session.can_be_told:
        return
    if session.injections.filter(source=Source.LENS, topic=TOPIC, status=Status.QUEUED).exists():
        return
    lens = lenses.lens_compile(project, session.agent, session.sender_id)
    if set(lens.entries) - showings.context(project, session.key).shown_at.keys():
        lenses.lens_send(session=session, lens=lens, occasion=Showing.Occasion.READ)


_CYCLES = {"refresh": lens_refresh, "consolidate": proposals_consolidate}


def cycles_run(*, project: Project) -> None:
    """Runs those that are due. Each is harmless to repeat, so it is marked only once it is done."""
    settings, now = Settings.of(project), timezone.now()
    ran_at = dict(Cycle.objects.filter(project=project, agent="").values_list("name", "ran_at"))
    for name, run in _CYCLES.items():
        every = timedelta(minutes=getattr(settings, f"{name}_minutes"))
        if name not in ran_at or ran_at[name] + every <= now:
            run(project=project)
            Cycle.objects.update_or_create({"ran_at": now}, project=project, name=name, agent="")


@transaction.atomic
def settings_update(*, project: Project, changes: dict[str, Any], actor: audit.Actor) -> Settings:
    settings = Settings.locked(project)
    changes = {name: value for name, value in changes.items() if getattr(settings, name) != value}
    patience = settings.dormant_days
    for name, value in changes.items():
        setattr(settings, name, value)
    settings.full_clean()
    settings.save()
    entries = Entry.objects.filter(project=project)
    if "half_life_days" in changes:  # From now on: what has faded so far stays faded.
        for entry in entries.filter(pinned=False).exclude(kind=EntryKind.DECISION).iterator():
            change_record(entry, settings, EntryAction.RETIMED, Author(str(actor)))
    if longer := timedelta(days=settings.dormant_days - patience):
        entries.filter(dormant_at__gt=timezone.now()).update(dormant_at=F("dormant_at") + longer)
    if changes:
        detail = ", ".join(f"{name} = {value}" for name, value in changes.items())
        audit.record(actor, "changed", settings, project=project, detail=detail)
    return settings
