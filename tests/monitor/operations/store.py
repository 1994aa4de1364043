"""Fills the store with something of every kind, and reads all of it back."""

import json
from datetime import UTC

from django.db import connection

from memory.facts.transfer import exporting as facts
from memory.lens import exporting as lens
from monitor.models import Project, Session
from monitor.trajectories.export import trajectory
from tests.memory.skills.examples import PARENTHESES, submit
from tests.support import events as ev

AWKWARD = 'Tab\there, "quotes", \\N, \\.\r\n\\.\nПривет 你好 🙂'


def fill(project, api):
    api.ok("PUT", "/protocol", {"text": AWKWARD, "rounds": {"stop_after_zero": 2}})
    api.post("/lens/entries", {"kind": "override", "text": AWKWARD, "confidence": 1 / 3})
    api.post("/facts", {"text": AWKWARD, "session": "s1"})
    retracted = api.post("/facts", {"text": "The shop uses Redis."})["id"]
    api.send(ev.start(model="gpt-4o"), ev.prompt(AWKWARD), ev.usage(900, 7), *ev.LOOP)
    api.get("/facts?session=s1")
    api.post(f"/facts/{retracted}/retract", {"reason": "It never did."})
    api.post("/sessions/s1/rounds", {"findings": 3})
    api.send(ev.start(parent="s1"), *ev.healthy(2), ev.END, session="sub/1")
    submit(project, *PARENTHESES)


def exports(api):
    project = Project.objects.get(name=api.get("/project")["name"])
    return {
        "trajectories": ["".join(trajectory(each)) for each in Session.objects.order_by("pk")],
        "facts": json.loads(facts.export(project)),
        "lens": lens.export(project, UTC),
        **{path: api.get(path) for path in ("/skills", "/protocol", "/sessions/s1/rounds")},
    }


def rows():
    """Every table's rows as text, with bytes readable."""
    with connection.cursor() as cursor:
        cursor.execute("SET bytea_output = escape")
        found = {}
        for table in set(connection.introspection.table_names()) - {"django_migrations"}:
            cursor.execute(f'SELECT t::text FROM "{table}" t')
            found[table] = sorted(row for (row,) in cursor)
        cursor.execute("RESET bytea_output")
    return found
