"""Approves or dismisses a pending reflection. Of two who act at once, exactly one wins."""

from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.utils import timezone

from monitor import live, outbox
from monitor.accounts import audit
from monitor.engine.text import unframed
from monitor.lib.errors import ConflictError
from monitor.models import Injection, OnTimeout, Reflection, Session, Source, Status
from monitor.oversight.messages import operator_text
from monitor.oversight.quieting import verdict_count
from monitor.oversight.settings import project_update, session_update
from monitor.sessions.locking import session_locked

MuteScope = Literal["session", "project"]
EDITING_GRACE = timedelta(minutes=2)


@transaction.atomic
def reflection_approve(
    *, reflection: Reflection, actor: audit.Actor, text: str | None = None
) -> Reflection:
    reflection = _take(reflection, actor)
    injection = reflection.injection
    if text is not None and unframed(text).split() != unframed(injection.text).split():
        injection.text = operator_text(text)
    _settle(injection, Status.QUEUED)
    verdict_count(project=reflection.session.project, detector=reflection.detector, dismissed=False)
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
    verdict_count(project=project, detector=reflection.detector, dismissed=True)
    return reflection


@transaction.atomic
def reflection_disown(*, reflection: Reflection, actor: audit.Actor) -> Reflection:
    """Calls it a false alarm once it is too late to dismiss, as it always is in auto mode."""
    session = session_locked(reflection.session)
    reflection = session.reflections.select_related("injection").get(pk=reflection.pk)
    if reflection.injection.status == Status.PENDING:
        return reflection_dismiss(reflection=reflection, actor=actor)
    if reflection.was_dismissed:
        raise ConflictError("This reflection has already been called a false alarm.")
    reflection.is_false_alarm = True
    if not reflection.decided_by:
        reflection.decided_by, reflection.decided_at = str(actor), timezone.now()
    reflection.save()
    outbox.injections_withdraw(session.injections.filter(pk=reflection.pk), "A false alarm.")
    _record(actor, "marked as a false alarm", reflection, detail="")
    verdict_count(project=session.project, detector=reflection.detector, dismissed=True)
    live.sessions_changed(session.project_id, [session.pk])
    return session.reflections.get(pk=reflection.pk)


@transaction.atomic
def reflection_hold(*, reflection: Reflection) -> None:
    """Someone is editing it, so it must not time out under their hands."""
    session, until = session_locked(reflection.session), timezone.now() + EDITING_GRACE
    pending = session.injections.filter(pk=reflection.pk, status=Status.PENDING)
    if pending.filter(expires_at__lt=until).update(expires_at=until):
        live.changed(session.project_id, "reviews")


def what_became_of(reflection: Reflection) -> str:
    """Who or what took it out of the queue, and why."""
    injection = reflection.injection
    if injection.status == Status.PENDING:
        return "This reflection still waits for review, on another page of the queue."
    if reflection.decided_by:
        verb = "dismissed" if reflection.was_dismissed else "approved"
        story = f"{reflection.decided_by} has already {verb} this reflection."
    elif injection.status in (Status.QUEUED, Status.SENT, Status.DELIVERED):
        story = "This reflection does not wait for review, and goes to the agent as proposed."
    else:
        story = f"This reflection does not wait for review, as it is {injection.status}."
    return f"{story} {injection.reason}".strip()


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
    if reflection.injection.status != Status.PENDING:
        raise ConflictError(what_became_of(reflection))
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
