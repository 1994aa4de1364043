"""What the lack of events says about a session: silent, waiting too long, or abandoned."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import groupby
from urllib.parse import urlencode

from django.db import transaction
from django.db.models import DateTimeField, Exists, F, Max, OuterRef, QuerySet, Value
from django.db.models.expressions import Combinable
from django.urls import reverse
from django.utils import timezone

from monitor import live
from monitor.alerts import alert_raise
from monitor.engine.text import quote
from monitor.ingest import summary
from monitor.models import Activity, AlertKind, Session
from monitor.outbox import reflections

_MAX_NAMED = 3
_RUNNING = [each for each in Activity if each != Activity.ENDED]


@transaction.atomic
def sessions_mark_silent() -> None:
    quiet = Session.objects.filter(
        activity=Activity.WORKING, last_event_at__lt=_minutes_ago("silent_minutes")
    )
    # A parent is quiet for as long as its subagent is at it.
    busy = _children().filter(activity__in=[Activity.WORKING, Activity.WAITING])
    fresh = _children().filter(last_event_at__gte=_minutes_ago("silent_minutes"))

    def mark(session: Session) -> None:
        summary.set_activity(session, Activity.SILENT, session.last_event_at)

    silent = _change(quiet.exclude(Exists(busy)).exclude(Exists(fresh)), mark)
    _alert_by_machine(silent, AlertKind.SILENT, "stopped sending events in the middle of a turn")


@transaction.atomic
def sessions_report_waiting() -> None:
    overdue = Session.objects.filter(
        activity=Activity.WAITING,
        wait_reported=False,
        activity_since__lt=_minutes_ago("waiting_minutes"),
    )
    waiting = _change(overdue, lambda session: setattr(session, "wait_reported", True))
    _alert_by_machine(waiting, AlertKind.WAITING, "waited too long for an approval")


@transaction.atomic
def sessions_end_abandoned() -> None:
    def end(session: Session) -> None:
        summary.set_activity(session, Activity.ENDED, timezone.now())
        session.abandoned = True
        reflections.withdraw_all(session)

    deadline = _minutes_ago("abandon_minutes")
    old = Session.objects.filter(activity__in=_RUNNING, last_event_at__lt=deadline)
    _change(old.exclude(Exists(_children().filter(last_event_at__gte=deadline))), end)


def _minutes_ago(setting: str) -> Combinable:
    now = Value(timezone.now(), DateTimeField())
    return now - F(f"project__{setting}") * timedelta(minutes=1)


def _children() -> QuerySet[Session]:
    subagents = Session.objects.exclude(parent_key="")
    return subagents.filter(project=OuterRef("project"), parent_key=OuterRef("key"))


def _change(sessions: QuerySet[Session], change: Callable[[Session], None]) -> list[Session]:
    # A locked session is receiving events, so it is not quiet after all.
    locked = sessions.select_for_update(of=["self"], no_key=True, skip_locked=True)
    changed = list(locked.select_related("project").order_by("pk")[:1000])
    for session in changed:
        change(session)
        session.rank = summary.rank(session)
        session.save()
        live.sessions_changed(session.project_id, [session.pk])
    return changed


def _alert_by_machine(sessions: list[Session], kind: AlertKind, what: str) -> None:
    def place(session: Session) -> tuple[int, str, str, bool]:
        return session.project_id, session.machine, session.user, session.is_snoozed

    for (project_id, machine, *whose), members in groupby(sorted(sessions, key=place), place):
        group = list(members)
        names = ", ".join(quote(str(session), 60) for session in group[:_MAX_NAMED])
        more = f" and {len(group) - _MAX_NAMED} more" if len(group) > _MAX_NAMED else ""
        where = f" on {quote(machine, 60)}" if machine else ""
        fleet = f"{reverse('fleet')}?{urlencode({'project': project_id, 'activity': kind})}"
        # Each wait is a question of its own, while silence is the machine's.
        waits = [(session.pk, session.activity_since) for session in group]
        spell = waits if kind == AlertKind.WAITING else _last_heard(machine)
        alert_raise(
            project=group[0].project,
            kind=kind,
            episode=repr((machine, whose, spell)),
            text=f"{names}{more}{where} {what}.",
            path=fleet if group[1:] else group[0].get_absolute_url(),
            sessions=group,
        )


def _last_heard(machine: str) -> datetime | None:
    """This stands still while a laptop sleeps, which makes all of its sessions one episode."""
    running = Session.objects.filter(activity__in=_RUNNING, machine=machine)
    latest: datetime | None = running.aggregate(latest=Max("last_event_at"))["latest"]
    return latest
