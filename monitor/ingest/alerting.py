"""Alerts when a running session enters the degraded state, or an API error ends its turn."""

from monitor.alerts import session_alert
from monitor.engine.events import Stop
from monitor.engine.reading import State
from monitor.engine.text import quote
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import Activity, AlertKind


def _has_degraded(update: SessionUpdate) -> bool:
    session = update.session
    entered = session.state == State.DEGRADED != update.state_before
    return entered and session.activity not in (Activity.IDLE, Activity.ENDED)


def _alert_degraded(update: SessionUpdate) -> None:
    session = update.session
    text = f"health is down to {session.health:.0f}. {session.trouble}"
    session_alert(session, AlertKind.DEGRADED, episode=session.steps, text=text.strip())


def _was_cut_off(update: SessionUpdate) -> bool:
    """A subagent's error goes to its parent, which may well get past it."""
    session = update.session
    return bool(session.api_error and not session.parent_key and update.events(Stop))


def _alert_cut_off(update: SessionUpdate) -> None:
    session = update.session
    text = f"the model's API ended the turn with {quote(session.api_error)}."
    # Trying again in vain is the same episode.
    session_alert(session, AlertKind.ERROR, episode=(session.steps, session.api_error), text=text)


HANDLERS = [Handler(_has_degraded, _alert_degraded), Handler(_was_cut_off, _alert_cut_off)]
