"""Puts a session in the control group or among those that are told, together with its family."""

from django.utils.crypto import salted_hmac

from monitor.models import Session
from monitor.sessions import family

_SALT = "monitor.evidence.arms"  # Changing it redraws the control group.
_LOT_BYTES = 6


def arm_draw(session: Session) -> None:
    """For a new session. It makes no query."""
    if session.can_be_told:
        session.holdout = session.project.holdout
        session.held_out = _random_share(session) < session.holdout


def arm_inherit(session: Session) -> None:
    """A subagent looks up its arm when it needs it, as its parent may be stored after it."""
    if not session.parent_key:
        return
    head = family.head(session)
    if head is session:
        session.held_out = _random_share(session) < session.holdout
    else:
        session.holdout, session.held_out = head.holdout, head.held_out


def arm_confirm(session: Session) -> None:
    """Like `arm_inherit`, for a locked session that has already been saved."""
    before = session.holdout, session.held_out
    arm_inherit(session)
    if (session.holdout, session.held_out) != before:
        session.save(update_fields=["holdout", "held_out"])


def _random_share(session: Session) -> float:
    """From 0 to 1, and unforeseeable without the server's secret.

    It depends on the family's name alone, so relatives agree even before they can see each other.
    """
    name = f"{session.project_id} {family.name(session)}"
    digest = salted_hmac(_SALT, name, algorithm="sha256").digest()
    return int.from_bytes(digest[:_LOT_BYTES]) / (1 << 8 * _LOT_BYTES)
