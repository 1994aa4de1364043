"""Brings a stored session's cost in line with its log, which an earlier release read less well."""

from collections.abc import Sequence
from typing import Any

from monitor.engine.ledger import Tokens
from monitor.ingest.recounting import session_recount
from monitor.ingest.store import Marks, events_known
from monitor.models import Event, Session

_BILLING = ("cache_write_1h_tokens", "tier", "reply_key")
_NO_TOKENS = {f"{name}_tokens": 0 for name in (*Tokens._fields, "cache_write_1h")}


def spend_correct(session: Session, logged: Sequence[dict[str, Any]]) -> None:
    """`session` is locked, and the caller saves it."""
    if session.pruned_at:  # Booking what retention has left would lose the rest.
        return
    stored = list(session.events.filter(type="usage").order_by("seq"))
    replies = {each["id"]: each for each in logged if each["type"] == "usage"}
    keys = {each["reply_key"] for each in replies.values() if "reply_key" in each}
    elsewhere = events_known(session, Marks(replies=keys)).copied
    in_copy = any("forked_from" in each for each in logged)
    changed = []
    for row in stored:
        reply = replies.get(row.key, {})
        in_copy = in_copy and not reply and "reply_key" not in row.data
        if in_copy or reply.get("reply_key") in elsewhere:
            data = {name: value for name, value in row.data.items() if name not in _BILLING}
            data |= _NO_TOKENS
        else:
            data = row.data | {name: reply[name] for name in _BILLING if name in reply}
        if data != row.data:
            row.data = data
            changed.append(row)
    Event.objects.bulk_update(changed, ["data"], batch_size=500)
    if changed or session.unpriced_tokens:
        session_recount(session)
