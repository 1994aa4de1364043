"""What callers and operators do to a session's rounds."""

from django.db import transaction

from monitor.accounts import audit
from monitor.cleaning.values import clean_text
from monitor.engine.text import one_line
from monitor.lib.errors import ConflictError
from monitor.models import Activity, Session
from monitor.protocol import bookkeeping, briefing
from monitor.protocol.exchange import Answer
from monitor.protocol.models import Driver, Phase, Round
from monitor.protocol.reports import NOTES_LENGTH, Report
from monitor.protocol.tracked_session import TrackedSession

_VERBS = {Phase.RUNNING: "resumed", Phase.PAUSED: "paused", Phase.STOPPED: "stopped"}


@transaction.atomic
def round_report(
    *, session: Session, findings: int, number: int | None = None, notes: str = ""
) -> Answer:
    """Closes the open round. A `number` that is closed already gets its first answer again."""
    tracked = TrackedSession.lock(session)
    tracker = tracked.tracker
    if tracker.run:
        raise ConflictError(f"This session is a round of {tracker.run.session.key}; report there.")
    if number and number <= tracker.closed:
        return Answer.model_validate(tracker.rounds.get(number=number).answer)
    if tracker.is_over:
        return tracked.answer()
    if number and number > tracker.closed + 1:
        raise ConflictError(f"`round` is {number}, but round {tracker.closed + 1} is still open.")

    tracker.phase = tracker.phase or Phase.RUNNING
    tracker.driver = Driver.COMMAND if tracker.identity else Driver.REPORTS
    counted_turn = _turn_just_ended(tracked)
    row = counted_turn or bookkeeping.round_open(tracked, tracker.closed + 1)
    row.number, tracker.reported = tracker.closed + 1, True
    report = Report(findings, one_line(clean_text(notes), NOTES_LENGTH))
    bookkeeping.round_count(tracked, row, report)
    reload = None if counted_turn else bookkeeping.round_age(tracked, row)
    briefing.brief(tracked, reload=reload)
    tracked.save()
    return tracked.answer()


@transaction.atomic
def rounds_control(*, session: Session, phase: Phase, actor: audit.Actor) -> Answer:
    """Pauses, resumes or stops. The agent is never interrupted: the round under way runs on."""
    tracked = TrackedSession.lock(session)
    tracker = tracked.tracker
    if not tracker.is_active:
        raise ConflictError("This session has no rounds under way.")
    if tracker.phase != phase:
        tracker.phase, tracker.failures = phase, 0
        tracker.ending = f"{actor} stopped the rounds" if phase == Phase.STOPPED else ""
        idle = tracked.session.activity == Activity.IDLE
        resumes = phase == Phase.RUNNING and idle and tracked.is_hook_driven
        briefing.brief(tracked, resumes=resumes)
        tracked.save()
        audit.record(actor, _VERBS[phase], tracker, project=session.project, session=session)
    return tracked.answer()


def _turn_just_ended(tracked: TrackedSession) -> Round | None:
    """A first report that follows a stop is about the turn that the stop has counted."""
    tracker = tracked.tracker
    if tracker.closed or tracked.session.activity != Activity.IDLE:
        return None
    latest = tracker.rounds.last()
    return latest if latest and latest.number is None else None
