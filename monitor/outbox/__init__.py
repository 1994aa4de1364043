"""The one way out to an agent. Callers hold the lock on the session."""

import re
from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from monitor import live
from monitor.engine.text import framed, unframed
from monitor.lib import limits, rows
from monitor.lib.errors import CognetiError
from monitor.models import Injection, Project, Session, Source, Status, Token, TokenRole
from monitor.sessions.arms import arm_confirm

REPLACED = "A newer one replaced it."
ONLY_OBSERVED = "This session is only observed."
HELD_OUT = "The session is in the control group."
_QUOTED = re.compile("“[^”]*”")
_BY_DETECTORS = (Source.REFLECTION, Source.SKILL)
# Advice about a moment goes stale; what a person wrote keeps until the agent is back.
LIFETIMES = {
    Source.OPERATOR: timedelta(hours=24),
    Source.REFLECTION: timedelta(minutes=15),
    Source.PEER: timedelta(minutes=15),
    Source.FACT: timedelta(hours=24),
    Source.BUDGET: timedelta(hours=1),
    Source.PROTOCOL: timedelta(hours=24),
    Source.SKILL: timedelta(minutes=15),
    Source.LENS: timedelta(hours=24),
}
_INJECTIONS = rows.Table(Injection)
_DUE = f"""
    SELECT {_INJECTIONS.columns} FROM monitor_injection
    WHERE session_id = ANY(%s) AND status IN ('queued', 'sent') AND expires_at > %s
        AND (status = 'queued' OR batch = %s)
"""
# Of a session's row. It must hold whenever `_DUE` would find something for new events.
HAS_MAIL = """EXISTS (
    SELECT FROM monitor_injection WHERE session_id = monitor_session.id
        AND status IN ('queued', 'sent') AND (status = 'queued' OR batch = '')
)"""


def injection_create(
    *,
    session: Session,
    source: Source,
    text: str,
    status: Status = Status.QUEUED,
    reason: str = "",
    author: str = "",
    step: int | None = None,
    lifetime: timedelta | None = None,
    resumes: bool = False,
    topic: str = "",
) -> Injection:
    """Queues `text`, in place of any of the same source and `topic` that still waits."""
    if len(text) > limits.INJECTED_LENGTH:
        raise CognetiError(
            f"a text for an agent holds at most {limits.INJECTED_LENGTH:,} characters"
        )
    if status == Status.QUEUED and not session.can_be_told:
        status, reason = Status.RECORDED, ONLY_OBSERVED
    if topic:
        injections_withdraw(session.injections.filter(source=source, topic=topic), REPLACED)
    live.sessions_changed(session.project_id, [session.pk])
    return Injection.objects.create(
        session=session,
        source=source,
        topic=topic,
        text=text,
        status=status,
        reason=reason,
        author=author,
        step=session.steps if step is None else step,
        expires_at=timezone.now() + (lifetime or LIFETIMES[source]),
        resumes=resumes,
    )


def injections_withdraw(injections: QuerySet[Injection], reason: str) -> None:
    waiting = injections.filter(status__in=[Status.PENDING, Status.QUEUED])
    waiting.update(status=Status.WITHDRAWN, reason=reason)
    # One that was sent but never acknowledged must not be sent again.
    injections.filter(status=Status.SENT, batch="").update(expires_at=timezone.now())


def injection_shorten(injection: Injection, marks: Collection[str]) -> None:
    """Takes the items that hold one of `marks` out of a list that has not been sent."""
    if not marks:
        return
    lines = unframed(injection.text).split("\n")
    # What stands inside quotation marks is someone's own text, and marks nothing.
    kept = [line for line in lines if not any(mark in _QUOTED.sub("", line) for mark in marks)]
    waiting = Injection.objects.filter(pk=injection.pk, status=Status.QUEUED)
    if any(line.startswith("- ") for line in kept):
        waiting.update(text=framed("\n".join(kept)))
    else:
        injections_withdraw(waiting, "What it said no longer holds.")


def injections_acknowledge(*, project: Project, ids: Collection[int], sender: Token | None) -> None:
    sent = Injection.objects.filter(session__project=project, pk__in=ids, status=Status.SENT)
    if sender and sender.role == TokenRole.AGENT:
        sent = sent.filter(Q(session__sender=sender) | Q(session__sender=None))
    if sessions := list(sent.values_list("session_id", flat=True)):
        sent.update(status=Status.DELIVERED, delivered_at=timezone.now())
        live.sessions_changed(project.pk, sessions)


def injections_claim(
    *, sessions: Sequence[Session], batch: str, is_retry: bool = False
) -> list[Injection]:
    """What waits for these sessions, most urgent first, within each one's size budget.

    `batch` names the request of a caller who sends no acknowledgements, and is otherwise empty.
    """
    now = timezone.now()
    by_id = {session.pk: session for session in sessions}
    resent_batch = batch if is_retry or not batch else None
    waiting = map(_INJECTIONS.load, rows.fetch(_DUE, [list(by_id), now, resent_batch]))
    room = dict.fromkeys(by_id, limits.INJECTED_LENGTH)
    claimed = []
    for injection in sorted(waiting, key=lambda each: (Source.values.index(each.source), each.pk)):
        session = injection.session = by_id[injection.session_id]
        if _is_withheld(injection) or len(injection.text) > room[session.pk]:
            continue
        room[session.pk] -= len(injection.text)
        claimed.append(injection)
        if injection.status == Status.QUEUED:
            injection.status, injection.batch = Status.SENT, batch
            injection.sent_at, injection.sent_step = now, session.steps
            injection.save(update_fields=["status", "batch", "sent_at", "sent_step"])
            live.sessions_changed(session.project_id, [session.pk])
    return claimed


def _is_withheld(injection: Injection) -> bool:
    """Since it was queued, its session may have turned out to belong to a held-out family."""
    if injection.status != Status.QUEUED or injection.source not in _BY_DETECTORS:
        return False
    if injection.source == Source.SKILL and injection.author:
        return False  # A tip that an operator accepted goes to both arms, as the lens does.
    session = injection.session
    arm_confirm(session)
    if session.held_out:
        injection.status, injection.reason = Status.WITHHELD, HELD_OUT
        injection.save(update_fields=["status", "reason"])
        live.sessions_changed(session.project_id, [session.pk])
    return session.held_out


def injections_expire() -> None:
    stale = Injection.objects.filter(status=Status.QUEUED, expires_at__lte=timezone.now())
    for project_id, session_id in set(stale.values_list("session__project_id", "session_id")):
        stale.filter(session=session_id).update(
            status=Status.EXPIRED, reason="The agent did not come for it in time."
        )
        live.sessions_changed(project_id, [session_id])
