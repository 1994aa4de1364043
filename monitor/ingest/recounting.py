"""Works out a stored session's totals again from its events."""

from django.db import transaction

from monitor import live
from monitor.cleaning import parse_event
from monitor.costs.spend import Spending
from monitor.engine import EngineState, advance
from monitor.engine.events import SessionStart, Usage
from monitor.engine.ledger import Ledger, Tokens
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.engine.text import one_line
from monitor.ingest import store
from monitor.ingest.work import WorkLog
from monitor.models import Session

_AT_ONCE = 500


def sessions_recount() -> None:
    """Those that an upgrade marked, newest first."""
    due = Session.objects.filter(needs_recount=True)
    for pk in due.order_by("-pk").values_list("pk", flat=True)[:_AT_ONCE]:
        with transaction.atomic():
            if session := due.select_for_update(no_key=True).filter(pk=pk).first():
                session_recount(session)
                session.save()
                live.sessions_changed(session.project_id, [pk])


def session_recount(session: Session) -> None:
    """`session` is locked, and the caller saves it."""
    session.needs_recount = False
    if session.pruned_at:  # Counting what retention has left would lose the rest.
        return
    for derived in (session.spends, session.files, session.commits, session.pull_requests):
        derived.all().delete()
    if session.tokens:
        session.tokens, session.cost, session.unpriced_tokens = Tokens(), None, 0
    session.context = session.peak_context = session.cached_until = None
    session.lines_added = session.lines_removed = 0
    state, ledger, spending, work = EngineState(), Ledger(), Spending(session), WorkLog(session)
    for data in session.events.order_by("seq").values_list("data", flat=True).iterator():
        event = parse_event(data)
        when = event.time or session.last_event_at
        if isinstance(event, SessionStart) and event.branch:
            session.branch = one_line(event.branch, 200)
        elif isinstance(event, Usage) and (added := ledger.admit(event)):
            spending.add(event, added, when)
        if call := advance(state, event, DEFAULT_PROFILE)[1]:
            work.add(call, state.workspace, when)
    spending.save()
    work.save()
    store.files_store(list(work.files.values()))
