"""Events that a host could neither send nor keep."""

from collections.abc import Mapping

from django.db import transaction

from monitor import live
from monitor.cleaning.values import storable
from monitor.ingest import store
from monitor.models import Origin, Project

_MOST = 2**31 - 1


def losses_record(*, project: Project, counts: Mapping[str, int]) -> None:
    """A session that lost all its events so far is created."""
    for key, count in counts.items():
        with transaction.atomic():
            wanted = {storable(key): store.Marks()}
            [(session, _)] = store.sessions_lock(project, wanted, Origin.LIVE)
            session.lost_events = min(session.lost_events + count, _MOST)
            session.save(update_fields=["lost_events"])
            live.sessions_changed(project.pk, [session.pk])
