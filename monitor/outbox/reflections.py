"""Turns the engine's proposals into rows in the outbox, and takes back those gone stale."""

from datetime import timedelta

from django.urls import reverse

from monitor import live, outbox
from monitor.alerts import session_alert
from monitor.cleaning import parse_event
from monitor.engine import Reading, wording
from monitor.engine.detectors import DETECTORS
from monitor.engine.reading import Reflection as Proposal
from monitor.models import (
    Activity,
    AlertKind,
    Injection,
    Mode,
    Project,
    Reflection,
    Session,
    Source,
    Status,
)

_RUTS = [name for name, detector in DETECTORS.items() if detector.lasting]
IGNORED_TO_ALERT = 2


def follow_readings(session: Session, readings: list[Reading], *, imported: bool) -> None:
    for each in readings:
        if each.reflection and imported:
            _record(session, each.step, each.reflection)
        elif each.reflection:
            _propose(session, each.step, each.reflection)
        elif each.recovered and not imported:
            _withdraw(session, "The session recovered.", _RUTS)
    if session.has_ended and not imported:
        withdraw_all(session)


def withdraw_all(session: Session) -> None:
    waiting = session.injections.filter(source=Source.REFLECTION)
    outbox.injections_withdraw(waiting, "The session ended.")
    live.changed(session.project_id, "reviews")


def withdraw_unwanted(project: Project) -> None:
    """After a change of mode or mutes, takes back what would no longer be proposed."""
    waiting = Reflection.objects.filter(
        session__project=project,
        injection__status__in=[Status.PENDING, Status.QUEUED],
        decided_by="",
    )
    # A locked row is being sent or decided right now.
    locked = waiting.select_for_update(of=["injection"], skip_locked=True, no_key=True)
    for each in locked.select_related("injection", "session__project"):
        session = each.session
        muted = each.detector in (*session.muted, *session.project.muted)
        if muted or session.mode_in_force == Mode.SHADOW:
            reason = "Its pattern was muted." if muted else "Shadow mode was turned on."
            outbox.injections_withdraw(session.injections.filter(pk=each.pk), reason)
            live.changed(project.pk, "reviews")
            live.sessions_changed(project.pk, [session.pk])


def _record(session: Session, step: int, proposal: Proposal) -> None:
    """It is dated by its log, so that a report on a period finds it where it happened."""
    injection = _store(session, step, proposal, proposal.earlier, Status.RECORDED, "From a log.")
    call = session.events.filter(type="tool_call", step=step).values_list("data", flat=True).first()
    injection.created_at = (call and parse_event(call).time) or session.last_event_at
    injection.save(update_fields=["created_at"])


def _propose(session: Session, step: int, proposal: Proposal) -> None:
    ignored = _mark_ignored(session, step, proposal)
    status, reason = _route(session, proposal)
    if status == Status.QUEUED and not DETECTORS[proposal.pattern.detector].enforces_rule:
        _withdraw(session, outbox.REPLACED, _related(proposal))
    _store(session, step, proposal, ignored, status, reason)
    if status == Status.PENDING:
        live.changed(session.project_id, "reviews")

    if session.activity in (Activity.IDLE, Activity.ENDED):
        return
    episode, evidence = proposal.episode, proposal.pattern.evidence
    if status == Status.PENDING:
        text = f"a reflection waits for review. {evidence}"
        session_alert(session, AlertKind.REVIEW, episode=episode, text=text, path=reverse("review"))
    if ignored >= IGNORED_TO_ALERT:
        text = f"the agent has ignored {ignored} reflections. {evidence}"
        session_alert(session, AlertKind.IGNORED, episode=episode, text=text)


def _route(session: Session, proposal: Proposal) -> tuple[Status, str]:
    if not session.can_be_told:
        return Status.RECORDED, outbox.ONLY_OBSERVED
    if session.mode_in_force == Mode.SHADOW:
        return Status.RECORDED, "Shadow mode."
    if session.held_out:
        return Status.WITHHELD, outbox.HELD_OUT
    if session.mode_in_force == Mode.AUTO:
        return Status.QUEUED, ""
    # The one in the queue is not replaced, as an operator may be in the middle of editing it.
    pending = session.reflections.filter(injection__status=Status.PENDING)
    if pending.filter(detector__in=_related(proposal)).exists():
        return Status.RECORDED, "An earlier one was still waiting for review."
    return Status.PENDING, ""


def _store(
    session: Session, step: int, proposal: Proposal, ignored: int, status: Status, reason: str
) -> Injection:
    pattern, project = proposal.pattern, session.project
    text = wording.compose(pattern, ignored, project.advice.get(pattern.detector, ""))
    injection = outbox.injection_create(
        session=session,
        source=Source.REFLECTION,
        text=text,
        status=status,
        reason=reason,
        step=step,
        # An agent that has just ended its turn would otherwise hear of it only in the next task.
        resumes=DETECTORS[pattern.detector].judges_replies() and session.activity == Activity.IDLE,
        lifetime=timedelta(seconds=project.review_seconds) if status == Status.PENDING else None,
    )
    session.reflections.create(
        injection=injection,
        step=step,
        since_step=pattern.since,
        episode=proposal.episode,
        detector=pattern.detector,
        evidence=pattern.evidence,
        proposed_text=text,
    )
    return injection


def _related(proposal: Proposal) -> list[str]:
    """The detectors whose reflections say much the same as this one. No two rules do."""
    detector = proposal.pattern.detector
    if DETECTORS[detector].enforces_rule and not proposal.earlier:
        return []
    return _RUTS if detector in _RUTS else [detector]


def _mark_ignored(session: Session, step: int, proposal: Proposal) -> int:
    """An agent can only ignore what reached it. Returns how many it has in this episode."""
    told = session.reflections.filter(
        episode=proposal.episode, detector__in=_related(proposal), injection__sent_step__lt=step
    )
    return min(told.update(ignored=True), proposal.earlier)


def _withdraw(session: Session, reason: str, detectors: list[str]) -> None:
    """What a person has approved is still sent."""
    undecided = Reflection.objects.filter(session=session, detector__in=detectors, decided_by="")
    outbox.injections_withdraw(session.injections.filter(pk__in=undecided.values("pk")), reason)
    live.changed(session.project_id, "reviews")
