"""Runs one request's spans through the product, as the gateway does for events.

A later span can have stored events scored again, but what was learnt from them is learnt once.
"""

from collections.abc import Iterable

from django.db import transaction

from cogneti_web.gateway import HANDLERS
from monitor import live
from monitor.cleaning import clean_event
from monitor.ingest import events_ingest
from monitor.ingest.handlers import handlers_run
from monitor.models import Origin, Project, Session
from monitor.otlp.digest import Digest
from monitor.otlp.traces import traces_extend
from monitor.sessions import signals


@transaction.atomic
def spans_receive(*, project: Project, digests: Iterable[Digest]) -> None:
    revision = traces_extend(project=project, digests=digests)
    events = [clean_event(event) for event in revision.events]
    for update in events_ingest(project=project, events=events, origin=Origin.OTLP).updates:
        update.state_before = revision.emptied.get(update.session.pk, update.state_before)
        update.scored = [each for each in update.scored if each.event.id not in revision.taken_back]
        handlers_run(HANDLERS, update)
    signals.sessions_renumbered.send(Session, ids=revision.emptied.keys())
    for session, key in revision.merged.items():
        _merge(session, project.sessions.filter(key=key or "").first())


def _merge(session: Session, heir: Session | None) -> None:
    if heir:
        session.alerts.update(session=heir, path=heir.get_absolute_url())
        signals.session_merging.send(Session, session=session, heir=heir)
    live.sessions_changed(session.project_id, [session.pk])
    session.delete()
