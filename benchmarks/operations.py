"""/metrics, backup, retention and deletion on a big store. Usage: operations [SESSIONS]"""

import sys
import tempfile
import time
import tracemalloc
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from benchmarks import harness
from tests.support import events as ev

HUGE_EVENTS = 200_000


def clone(model, count, where, **changed):
    """Copies the rows that match `where`, `count` times. In `changed`, `n` numbers the copy."""
    from django.db import connection

    columns = [field.column for field in model._meta.fields if field.column != "id"]
    names = ", ".join(f'"{name}"' for name in columns)
    values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({names}) SELECT {values} "
            f"FROM {table}, generate_series(1, {count}) n WHERE {where}; ANALYZE {table}"
        )


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main(sessions=50_000):
    from django.db import connection
    from django.test import Client
    from django.test.utils import setup_test_environment
    from django.utils import timezone

    from monitor.models import Event, Project, Session
    from monitor.operations.backups.saving import backup_create
    from monitor.operations.retention import project_prune
    from monitor.oversight.deleting import session_delete
    from tests.support.api import Api

    setup_test_environment()
    project = Project.objects.get()
    api = Api(project, "operator")
    for key in ("deleted", "pruned"):
        api.send(ev.read("a.py", "A line of the file.\n" * 40), session=key)
        of_it = f"session_id = {Session.objects.get(key=key).pk}"
        clone(Event, HUGE_EVENTS - 1, of_it, seq="n + 1", step="n + 1", key="n::text")
    Session.objects.update(event_count=HUGE_EVENTS, steps=HUGE_EVENTS)
    clone(Session, sessions, "key = 'pruned'", key="n::text")

    client = Client(headers=api.headers)
    times = harness.medians(
        {"metrics": lambda: client.get("/metrics"), "count": Event.objects.count}, rounds=15
    )
    print(f"{sessions:,} sessions and {2 * HUGE_EVENTS:,} events")
    seconds, bare = times["metrics"], times["count"]
    print(f"/metrics: {seconds:.3f} s, {seconds / bare:.1f} times a count of the events")

    def copy_out():
        with connection.cursor() as cursor:
            for table in ("monitor_event", "monitor_session"):
                with cursor.copy(f"COPY {table} TO STDOUT") as copy:
                    sum(map(len, copy))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "backup")
        seconds, bare = (
            timed(lambda: backup_create(path=path, folder=Path(folder))),
            timed(copy_out),
        )
    print(f"Backup: {seconds:.1f} s, {seconds / bare:.1f} times a bare COPY")

    long_ago = timezone.now() - timedelta(days=2)
    Session.objects.filter(key="pruned").update(started_at=long_ago, last_event_at=long_ago)
    project.retention_days = 1
    moments = [time.perf_counter(), *(time.perf_counter() for _ in project_prune(project))]
    batches = sorted(later - earlier for earlier, later in pairwise(moments))
    median = batches[len(batches) // 2] * 1000
    print(f"Retention of {HUGE_EVENTS:,} events: {sum(batches):.1f} s, {median:.0f} ms a batch")

    tracemalloc.start()
    seconds = timed(lambda: session_delete(session=Session.objects.get(key="deleted"), actor="me"))
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"Deleting a session of {HUGE_EVENTS:,} events: {seconds:.1f} s, {peak:.1f} MB")


if __name__ == "__main__":
    with harness.database():
        main(*map(int, sys.argv[1:]))
