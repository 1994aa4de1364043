"""Enrols a session family in the comparison at its first firing, whichever arm it is in."""

from monitor.engine import events as ev
from monitor.evidence.models import Participant
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import Status
from monitor.sessions import family


def _may_have_fired(update: SessionUpdate) -> bool:
    if not (update.session.holdout and update.session.can_be_told):
        return False
    return any(
        isinstance(event, ev.Stop | ev.SessionEnd) or (reading and reading.reflection)
        for event, reading, *_ in update.scored
    )


def _enrol(update: SessionUpdate) -> None:
    session = update.session
    new = session.reflections.filter(step__gte=session.steps - len(update.events(ev.ToolCall)))
    # What is only recorded, as in shadow mode, would have reached neither arm.
    first = new.exclude(injection__status=Status.RECORDED).order_by("pk").first()
    # Its parent may have been stored after it, in this same request.
    head = family.head(session)
    if first is None or not head.holdout:
        return
    participant = Participant(
        project_id=session.project_id,
        family=family.name(head),
        reflection=first,
        holdout=head.holdout,
        held_out=head.held_out,
        after_step=session.steps,
        judged_step=session.steps,
    )
    Participant.objects.bulk_create([participant], ignore_conflicts=True)


HANDLER = Handler(wants=_may_have_fired, run=_enrol)
