"""Keeps a session's row in step with its events: who it is, what it is doing, how it is."""

from datetime import datetime

from monitor import family
from monitor.engine import PROFILES, Reading
from monitor.engine import events as ev
from monitor.engine.text import one_line
from monitor.evidence.arms import arm_draw, arm_inherit
from monitor.evidence.outcomes import outcome_hear
from monitor.models import Activity, Session

SPARKLINE_STEPS = 40
_DETAILS = ("title", "host", "agent", "model", "user", "machine", "cwd", "branch", "commit")
_DETAIL_LENGTH = 200
_TITLE_LENGTH = 120
_UNSCORED = 101
_TIER = 200
NEEDS_A_PERSON, ENDED = 2 * _TIER, 4 * _TIER  # Ranks below the first, and from the second on.


def describe(session: Session, event: ev.Event) -> None:
    if session.event_count == 1:
        arm_draw(session)
    elif isinstance(event, ev.Stop | ev.SessionEnd):
        arm_inherit(session)  # A detector may fire at the end of a turn.
    match event:
        case ev.SessionStart():
            for name in _DETAILS:
                if value := one_line(getattr(event, name), _DETAIL_LENGTH):
                    setattr(session, name, value)
            if event.parent not in ("", session.key, session.parent_key):
                _adopt(session, event.parent)
            if event.profile in PROFILES:
                session.profile_name = event.profile
        case ev.Prompt() if not session.title and not event.is_own:
            session.title = one_line(event.text, _TITLE_LENGTH)
        case ev.Usage() if not session.model:
            session.model = one_line(event.model, _DETAIL_LENGTH)
        case ev.SessionEnd() if event.outcome:
            outcome_hear(session, event.outcome)


def _adopt(session: Session, parent_key: str) -> None:
    earlier, session.parent_key = session.parent_key, parent_key
    if session in family.ancestors(session):
        session.parent_key = earlier
    arm_inherit(session)


def record_reading(session: Session, reading: Reading) -> None:
    session.steps, session.health, session.state = reading.step, reading.health, reading.state
    session.recent_health = [*session.recent_health, round(reading.health)][-SPARKLINE_STEPS:]
    if reading.patterns:
        session.trouble = reading.patterns[0].evidence
        arm_inherit(session)
    elif not session.in_trouble:
        session.trouble = ""


def follow_activity(session: Session, event: ev.Event, now: datetime) -> None:
    if session.activity == Activity.WORKING and session.event_count > 1:
        session.worked_seconds += max(0, (now - session.last_event_at).total_seconds())
    session.last_event_at = now
    set_activity(session, _activity_after(session, event), now)
    session.abandoned = False


def set_activity(session: Session, activity: str, now: datetime) -> None:
    if activity != session.activity:
        session.activity, session.activity_since = activity, now
        session.wait_reported = False


def rank(session: Session) -> int:
    """Agents that need a person, then other running ones, then ended ones; each by health."""
    if session.has_ended:
        tier = 4
    elif session.activity == Activity.IDLE:
        tier = 3
    elif session.in_trouble:
        tier = 0
    else:
        tier = 1 if session.activity in (Activity.WAITING, Activity.SILENT) else 2
    return tier * _TIER + (_UNSCORED if session.health is None else round(session.health))


def _activity_after(session: Session, event: ev.Event) -> str:
    if isinstance(event, ev.Prompt) and event.is_own and session.has_ended:
        return Activity.WORKING if session.abandoned else Activity.ENDED
    if isinstance(event, ev.Prompt | ev.ToolCall):
        return Activity.WORKING
    if isinstance(event, ev.SessionEnd) or (session.has_ended and not session.abandoned):
        return Activity.ENDED
    if isinstance(event, ev.Approval):
        return Activity.WAITING if event.status == "requested" else Activity.WORKING
    if isinstance(event, ev.Stop):
        return Activity.IDLE
    if session.has_ended or (isinstance(event, ev.SessionStart) and session.event_count == 1):
        return Activity.IDLE
    # Usage and messages often trail a turn, so they do not start one.
    return Activity.WORKING if session.activity == Activity.SILENT else session.activity
