"""Records an alert once per episode, and picks the targets that get it."""

from collections.abc import Sequence
from hashlib import sha256

from django.db import transaction

from monitor import live
from monitor.alerts.delivery import alert_deliver
from monitor.engine.text import quote
from monitor.lib.background import enqueue
from monitor.models import Alert, AlertKind, AlertTarget, Delivery, Project, Session


def session_alert(
    session: Session, kind: AlertKind, *, episode: object, text: str, path: str = ""
) -> None:
    owner = f" of {quote(session.user, 60)}" if session.user else ""
    alert_raise(
        project=session.project,
        kind=kind,
        episode=f"{session.pk} {episode}",
        text=f"{quote(str(session))}{owner}: {text}",
        path=path or session.get_absolute_url(),
        sessions=[session],
    )


@transaction.atomic
def alert_raise(
    *,
    project: Project,
    kind: AlertKind,
    episode: str,
    text: str,
    path: str,
    sessions: Sequence[Session] = (),
) -> None:
    """Does nothing if this `episode` has raised one already. `sessions` have one owner."""
    shared_by = [session.pk for session in sessions] if sessions[1:] else []
    alert, is_new = project.alerts.get_or_create(
        kind=kind,
        episode=sha256(episode.encode()).hexdigest(),
        defaults={
            "text": text,
            "path": path,
            "session": next(iter(sessions), None),
            "shared_by": shared_by,
        },
    )
    if not is_new:
        return
    snoozed = bool(sessions) and all(session.is_snoozed for session in sessions)
    for target in _targets(alert):
        if snoozed or target.is_snoozed:
            alert.deliveries.create(target=target, status=Delivery.Status.SNOOZED)
        else:
            enqueue(alert_deliver, alert.deliveries.create(target=target).pk)
    live.changed(project.pk, "alerts")


def _targets(alert: Alert) -> list[AlertTarget]:
    targets = alert.project.alert_targets.filter(kinds__contains=[alert.kind])
    # This is about a machine, which may work on several projects that share a target.
    if alert.kind == AlertKind.SILENT:
        told = Delivery.objects.filter(alert__kind=alert.kind, alert__episode=alert.episode)
        told = told.exclude(status=Delivery.Status.SNOOZED)
        targets = targets.exclude(url__in=told.values("target__url"))
    owner = alert.session.user.casefold() if alert.session else ""
    return [target for target in targets if target.owner.casefold() in ("", owner)]
