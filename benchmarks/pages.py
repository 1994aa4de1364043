"""The fleet, a session and the digest, with a large store against one a tenth of its size.

Each store has a Postgres and a process of its own, and the two take turns.
"""

import multiprocessing
import sys
from itertools import islice

from benchmarks.flat_steps import work
from benchmarks.harness import database, medians, report
from tests.support.events import END, INTERRUPT, prompt, start, usage

STORED, LIVE, STEPS = 10_000, 200, 5_000
SESSIONS_A_BATCH = 20


def fill(project, share):
    from cogneti_web import gateway

    calls, batch = work(), []
    for number in range((STORED + LIVE) // share):
        details = {"user": f"dev-{number % 30}", "host": "opencode", "model": "claude-sonnet-4-5"}
        details["parent"] = f"s{number - 1}" if number % 10 == 9 else ""
        details["branch"] = f"fix-{number // 5 if number % 50 else 0}"
        context = usage(900, cache_read_tokens=900_000 if number % 4 == 0 else 50_000)
        events = [start(**details), prompt(f"Task {number}"), context, *islice(calls, 4)]
        events += [INTERRUPT] if number % 3 == 0 else []
        events += [END] if number < STORED // share else []
        batch += [{"session": f"s{number}", **event} for event in events]
        if (number + 1) % SESSIONS_A_BATCH == 0:
            gateway.receive(project=project, events=batch)
            batch = []
    for _ in range(STEPS // share // 500):
        events = [{"session": "long", **event} for event in (usage(900), *islice(calls, 500))]
        gateway.receive(project=project, events=events)


def serve(pipe, share):
    """Fills a store, then renders each page that it is asked for and answers with its queries."""
    with database():
        from django.db import connection
        from django.test import Client
        from django.test.utils import CaptureQueriesContext

        from monitor.accounts.access import first_admin
        from monitor.accounts.projects import project_named

        project = project_named("default")
        fill(project, share)
        connection.cursor().execute("ANALYZE")  # Autovacuum does this within a minute.
        client = Client(SERVER_NAME="localhost")
        client.force_login(first_admin())
        paths = {"fleet": "/", "session": project.sessions.get(key="long").get_absolute_url()}
        paths["digest"] = f"/projects/{project.pk}/"
        while page := pipe.recv():
            with CaptureQueriesContext(connection) as queries:
                assert client.get(paths[page]).status_code == 200
            pipe.send(len(queries))


def main():
    context, stores = multiprocessing.get_context("spawn"), {}
    for name, share in (("large", 1), ("small", 10)):
        stores[name], theirs = context.Pipe()
        context.Process(target=serve, args=(theirs, share), daemon=True).start()
        theirs.close()

    def render(store, page):
        stores[store].send(page)
        return stores[store].recv()

    kept = []
    for page in ("fleet", "session", "digest"):
        times = medians({name: lambda n=name, p=page: render(n, p) for name in stores})
        kept.append(report(f"{page} page, ms", times["large"] * 1e3, times["small"] * 1e3, 2))
        kept.append(
            report(f"{page} page, queries", render("large", page), render("small", page), 1)
        )
    for pipe in stores.values():
        pipe.send(None)
    for process in context.active_children():
        process.join()
    return kept


if __name__ == "__main__":
    sys.exit(not all(main()))
