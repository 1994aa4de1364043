"""Follows a session's own events: reloads the protocol, and closes a round at each stop."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from monitor.engine import events as ev
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import Status
from monitor.protocol import bookkeeping, briefing, prompts
from monitor.protocol.bookkeeping import Turn
from monitor.protocol.models import Driver, Phase, Reload, Tracker
from monitor.protocol.reports import read_report
from monitor.protocol.tracked_session import TrackedSession
from monitor.protocol.triggers import asks_for_reload
from monitor.protocol.versions import protocol_current

MILESTONES = (ev.SessionStart, ev.Prompt, ev.Compaction, ev.Stop)
_LONGEST_ROUND = timedelta(hours=6)


def turns_follow(update: SessionUpdate) -> None:
    session = update.session
    protocol = protocol_current(session.project_id)
    given = [prompt for prompt in update.events(ev.Prompt) if prompt.by != "host"]
    marks = [prompts.read_driven_mark(prompt.text) for prompt in given]
    mark = next(filter(None, marks), None)
    if not (protocol.number or mark):
        return
    tracked = TrackedSession.of(session, protocol)
    if mark:
        _join_run(tracked, *mark)
    _keep_current(tracked)
    first_seq = session.event_count - len(update.scored) + 1
    for seq, scored in enumerate(update.scored, first_seq):
        match scored.event:
            case ev.Prompt() if scored.event.by != "host":
                _begin_turn(tracked, scored.event)
            case ev.Compaction():
                # It may come between a stop and the delivery of the prompt that answers it.
                resumes = briefing.is_resuming(tracked)
                briefing.brief(tracked, reload=Reload.COMPACTION, resumes=resumes)
            case ev.Stop(pending=False, error=""):  # Otherwise the round's work is not done.
                _end_turn(tracked, seq)
    tracked.save()


def _join_run(tracked: TrackedSession, key: str, number: int) -> None:
    """This session is one round of `cogneti rounds run`, whose prompt brought the protocol."""
    tracker = tracked.tracker
    if tracker.identity:
        return
    # The run may belong to another project, and counts this round all the same.
    tracker.run = _runs(tracked).filter(session__key=key).first()
    tracker.run_round, tracker.phase, tracker.driver = number, "", ""
    if tracker.run:
        tracker.version = tracked.protocol.number
        briefing.withdraw(tracked, "The driver's prompt has the protocol.")


def _keep_current(tracked: TrackedSession) -> None:
    tracker = tracked.tracker
    if tracker.driver == Driver.HOOK and tracker.is_active and not tracked.is_hook_driven:
        tracker.phase = tracker.driver = ""  # The project has switched rounds off.
    if tracker.version != tracked.protocol.number:
        briefing.brief(tracked, reload=Reload.EDIT if tracker.version else Reload.START)
    elif tracker.carrier and tracker.carrier.status == Status.EXPIRED:
        briefing.brief(tracked)


def _begin_turn(tracked: TrackedSession, prompt: ev.Prompt) -> None:
    tracker = tracked.tracker
    tracker.reported = False
    if prompt.is_own or tracker.run_round:
        return
    _start_driving(tracked)
    tracker.failures = 0
    if asks_for_reload(prompt.text, tracked.spec.triggers):
        briefing.brief(tracked, reload=Reload.TRIGGER)
    elif tracker.is_active and briefing.is_resuming(tracked):
        briefing.brief(tracked)  # A person got there first, and says what comes next.


def _start_driving(tracked: TrackedSession) -> None:
    if tracked.is_hook_driven and not tracked.tracker.phase:
        tracked.tracker.phase, tracked.tracker.driver = Phase.RUNNING, Driver.HOOK


def _end_turn(tracked: TrackedSession, seq: int) -> None:
    session, tracker = tracked.session, tracked.tracker
    events = session.events.filter(seq__gt=tracker.turn_start, seq__lt=seq)
    tracker.turn_start = seq
    if tracker.run_round or tracker.identity or session.parent_key or tracked.spec.is_blank:
        return
    if not tracker.phase and tracked.is_hook_driven and not _may_be_a_drivers(tracked):
        _start_driving(tracked)
    turn = bookkeeping.read_turn(events)
    if tracker.is_active or tracker.reported:
        _end_counted_turn(tracked, turn)
        return
    row = bookkeeping.round_open(tracked)
    dropped = bookkeeping.round_measure(tracked, row, turn)
    if reload := bookkeeping.round_age(tracked, row) or dropped:
        briefing.brief(tracked, reload=reload)


def _end_counted_turn(tracked: TrackedSession, turn: Turn) -> None:
    tracker, driven = tracked.tracker, tracked.is_hook_driven
    reported, tracker.reported = tracker.reported, False
    row = bookkeeping.round_open(tracked, tracker.closed + (not reported))
    reload = bookkeeping.round_measure(tracked, row, turn)
    goes_on = driven
    if driven and not reported:
        if report := read_report(turn.messages, tracked.spec.status_block):
            bookkeeping.round_count(tracked, row, report)
            reload = bookkeeping.round_age(tracked, row) or reload
        elif tracker.phase == Phase.RUNNING:
            goes_on = bookkeeping.round_fail(tracked)
    resumes = goes_on and tracker.phase == Phase.RUNNING
    briefing.brief(tracked, reload=reload, resumes=resumes)


def _may_be_a_drivers(tracked: TrackedSession) -> bool:
    """Whether `rounds run` may own this session: its marked prompt is lost in an outage."""
    recent = _runs(tracked).filter(updated_at__gt=timezone.now() - _LONGEST_ROUND)
    under_way = recent.filter(phase__in=[Phase.RUNNING, Phase.PAUSED])
    return under_way.exists() and not tracked.session.events.filter(type="prompt").exists()


def _runs(tracked: TrackedSession) -> QuerySet[Tracker]:
    return Tracker.objects.filter(
        session__project=tracked.session.project_id, driver=Driver.COMMAND
    )


def _is_at_a_milestone(update: SessionUpdate) -> bool:
    return update.is_first or any(isinstance(each.event, MILESTONES) for each in update.scored)


HANDLER = Handler(wants=_is_at_a_milestone, run=turns_follow)
