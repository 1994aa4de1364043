"""A person's say over a reflection that waits. Of two who act at once, exactly one wins."""

from typing import Literal

from django.db import transaction
from django.utils import timezone

from monitor import audit, live, outbox
from monitor.engine.text import unframed
from monitor.errors import ConflictError
from monitor.models import Injection, OnTimeout, Reflection, Session, Source, Status
from monitor.projects import project_update
from monitor.sessions import operator_text, session_locked, session_update

MuteScope = Literal["session", "project"]


@transaction.atomic
def reflection_approve(
    *, reflection: Reflection, actor: audit.Actor, text: str | None = None
) -> Reflection:
    reflection = _take(reflection, actor)
    injection = reflection.injection
    if text is not None and unframed(text).split() != unframed(injection.text).split():
        injection.text = operator_text(text)
    _settle(injection, Status.QUEUED)
    action = "edited and approved" if reflection.was_edited else "approved"
    _record(actor, action, reflection, detail=injection.text if reflection.was_edited else "")
    return reflection


@transaction.atomic
def reflection_dismiss(
    *, reflection: Reflection, actor: audit.Actor, mute: MuteScope | None = None, note: str = ""
) -> Reflection:
    reflection = _take(reflection, actor)
    _settle(reflection.injection, Status.DISMISSED, "A false alarm.")
    _record(actor, "dismissed", reflection, detail=note and operator_text(note))
    session, project = reflection.session, reflection.session.project
    if mute == "session":
        muted = sorted({*session.muted, reflection.detector})
        session_update(session=session, changes={"muted": muted}, actor=actor)
    elif mute == "project":
        project.refresh_from_db(from_queryset=type(project).objects.select_for_update(no_key=True))
        muted = sorted({*project.muted, reflection.detector})
        project_update(project=project, changes={"muted": muted}, actor=actor)
    return reflection


def reviews_time_out() -> None:
    overdue = Injection.objects.filter(status=Status.PENDING, expires_at__lte=timezone.now())
    for session in Session.objects.filter(pk__in=overdue.values("session")):
        with transaction.atomic():
            send = session_locked(session).project.on_timeout == OnTimeout.SEND
            for injection in overdue.filter(session=session):
                status = Status.QUEUED if send else Status.EXPIRED
                _settle(injection, status, "Nobody reviewed it in time.")


def _take(reflection: Reflection, actor: audit.Actor) -> Reflection:
    session = session_locked(reflection.session)
    reflection = session.reflections.select_related("injection").get(pk=reflection.pk)
    if (injection := reflection.injection).status != Status.PENDING:
        verb = "dismissed" if injection.status == Status.DISMISSED else "approved"
        cause = injection.reason or f"It is {injection.get_status_display().lower()}."
        if reflection.decided_by:
            raise ConflictError(f"{reflection.decided_by} has already {verb} this reflection.")
        raise ConflictError(f"This reflection does not wait for review. {cause}")
    reflection.decided_by, reflection.decided_at = str(actor), timezone.now()
    reflection.save()
    return reflection


def _settle(injection: Injection, status: Status, reason: str = "") -> None:
    injection.status, injection.reason = status, reason
    injection.expires_at = timezone.now() + outbox.LIFETIMES[Source.REFLECTION]
    injection.save()
    project_id = injection.session.project_id
    live.changed(project_id, "reviews")
    live.sessions_changed(project_id, [injection.session_id])


def _record(actor: audit.Actor, action: str, reflection: Reflection, detail: str) -> None:
    session = reflection.session
    subject = f"{reflection} of {session}"
    action = f"{action} the reflection"
    audit.record(actor, action, subject, project=session.project, detail=detail, session=session)
