"""Keeps a session's row in step with its events: who it is, what it is doing, how it is."""

import re
from datetime import datetime

from monitor.engine import PROFILES, Reading
from monitor.engine import events as ev
from monitor.engine.actions import describe as describe_call
from monitor.engine.text import fingerprint, one_line, without_preamble
from monitor.models import Activity, Session
from monitor.sessions import family
from monitor.sessions.arms import arm_draw, arm_inherit
from monitor.sessions.outcomes import outcome_from_host

SPARKLINE_STEPS = 40
_DETAILS = ("title", "host", "agent", "model", "user", "machine", "cwd", "branch", "commit")
_DETAIL_LENGTH = 200
_TITLE_LENGTH = 120
_HEADING = re.compile(r"(?:.{1,40}:\s*\n)?#+ +(?:Plan: *)?(\S.{9,})")
_ONLY_A_BLOCK = re.compile(r"<([\w-]+)>\r?\n(.+)</\1>", re.DOTALL)
_MOST_AWAITED = 20
_AT_REST = (Activity.IDLE, Activity.ERROR)
_UNSCORED = 101
_TIER = 200
NEEDS_A_PERSON, ENDED = 2 * _TIER, 4 * _TIER  # Ranks below the first, and from the second on.


def describe(session: Session, event: ev.Event) -> None:
    if session.event_count == 1:
        arm_draw(session)
    elif isinstance(event, ev.Stop | ev.SessionEnd):
        arm_inherit(session)  # A detector may fire at the end of a turn.
    session.tally = session.tally.after(event)
    if isinstance(event, ev.Stop | ev.SessionEnd) and event.reported_cost is not None:
        session.reported_cost = event.reported_cost
    match event:
        case ev.SessionStart():
            for name in _DETAILS:
                if value := one_line(getattr(event, name), _DETAIL_LENGTH):
                    setattr(session, name, value)
            if event.parent not in ("", session.key, session.parent_key):
                _adopt(session, event.parent)
            if event.profile in PROFILES:
                session.profile_name = event.profile
        case ev.Prompt() if not session.title and event.is_persons:
            session.title = _title(event.text)
        case ev.Usage() if not session.model:
            session.model = one_line(event.model, _DETAIL_LENGTH)
        case ev.SessionEnd() if event.outcome:
            outcome_from_host(session, event.outcome)


def _title(prompt: str) -> str:
    """Every approved plan opens with the same line, and then has a heading of its own."""
    text = without_preamble(prompt)
    if block := _ONLY_A_BLOCK.fullmatch(text):  # As when a person only attaches a file.
        text = block[2].strip()
    heading = _HEADING.match(text)
    return one_line(heading[1] if heading else text, _TITLE_LENGTH)


def _adopt(session: Session, parent_key: str) -> None:
    earlier, session.parent_key = session.parent_key, parent_key
    if session in family.ancestors(session):
        session.parent_key = earlier
    arm_inherit(session)


def record_reading(session: Session, reading: Reading) -> None:
    # A reading between calls takes the place of its step's.
    earlier = session.recent_health[:-1] if reading.step == session.steps else session.recent_health
    session.steps, session.health, session.state = reading.step, reading.health, reading.state
    session.recent_health = [*earlier, round(reading.health)][-SPARKLINE_STEPS:]
    if reading.patterns:
        session.trouble = reading.patterns[0].evidence
        arm_inherit(session)
    elif not session.in_trouble:
        session.trouble = ""


def follow_activity(session: Session, event: ev.Event, now: datetime) -> None:
    if session.activity == Activity.WORKING and session.event_count > 1:
        session.worked_seconds += max(0, (now - session.last_event_at).total_seconds())
    session.last_event_at = max(now, session.last_event_at) if session.event_count > 1 else now
    session.awaited = _awaited_after(session.awaited, event)
    if isinstance(event, ev.Stop):
        session.api_error = one_line(event.error, _DETAIL_LENGTH)
    elif isinstance(event, ev.Prompt | ev.ToolCall):
        session.api_error = ""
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
    elif session.in_trouble:
        tier = 0
    elif session.activity == Activity.IDLE:
        tier = 3
    else:
        tier = 2 if session.activity == Activity.WORKING else 1
    return tier * _TIER + (_UNSCORED if session.health is None else round(session.health))


def _awaited_after(awaited: list[str], event: ev.Event) -> list[str]:
    """A request is open until its answer, its own call or the turn's end, whatever else runs."""
    if isinstance(event, ev.Approval) and event.status == "requested":
        return [*awaited, _request(event)][-_MOST_AWAITED:]
    if not awaited:
        return awaited
    if isinstance(event, ev.Approval | ev.ToolCall):
        request = _request(event)
        names = (request, request.partition(" ")[0])  # Some requests name only the tool.
        fallback = awaited[0] if isinstance(event, ev.Approval) else None
        answered = next((name for name in names if name in awaited), fallback)
        return [each for each in awaited if each != answered]
    is_over = isinstance(event, ev.Stop | ev.Interrupt | ev.SessionEnd)
    return [] if is_over or (isinstance(event, ev.Prompt) and event.is_persons) else awaited


def _request(event: ev.Approval | ev.ToolCall) -> str:
    tool = str(fingerprint(event.tool.lower()))
    if not event.args:
        return tool
    return f"{tool} {fingerprint(describe_call(event.tool, event.args).label.lower())}"


def _activity_after(session: Session, event: ev.Event) -> str:
    busy = Activity.WAITING if session.awaited else Activity.WORKING
    if isinstance(event, ev.Prompt) and event.is_own and session.has_ended:
        return Activity.WORKING if session.abandoned else Activity.ENDED
    if isinstance(event, ev.ToolCall) and event.is_cancelled and session.activity in _AT_REST:
        return session.activity  # Word of what an interrupt cut short can trail it.
    if isinstance(event, ev.Prompt | ev.ToolCall):
        return busy
    if isinstance(event, ev.SessionEnd) or (session.has_ended and not session.abandoned):
        return Activity.ENDED
    if isinstance(event, ev.Approval):
        trails = event.status == "denied" and session.activity in _AT_REST
        return session.activity if trails else busy
    if isinstance(event, ev.Stop | ev.Interrupt):
        return Activity.ERROR if session.api_error else Activity.IDLE
    if session.has_ended or (isinstance(event, ev.SessionStart) and session.event_count == 1):
        return Activity.IDLE
    # Usage and messages often trail a turn, so they do not start one.
    return Activity.WORKING if session.activity == Activity.SILENT else session.activity
