"""A little of everything that Cogneti stores, and how a program reads it back."""

import json
from concurrent.futures import ThreadPoolExecutor

from asgiref.sync import async_to_sync
from django.db import connection

from memory.learning.learning import project_learn
from monitor.accounts.access import user_create
from tests.monitor.operations import store
from tests.support import events as ev

PASSWORD = "a release to remember"
ROUTES = (
    *("/project", "/protocol", "/sessions", "/reflections", "/evidence", "/skills"),
    *("/sessions/s1/rounds", "/sessions/s1/injections", "/sessions/s1/trajectory"),
    *("/sessions/held-out/trajectory", "/facts/1", "/facts/2", "/lens/entries", "/proposals"),
)
_SHIPPING = (
    ev.prompt("Use pnpm, not npm"),
    ev.edit("/shop/tax.py", "rate = 1", "rate = 2"),
    ev.INTERRUPT,
    ev.shell("git commit -am Tax", "[tax 1a2b3c4] Tax"),
    ev.shell("gh pr create --fill", "https://git.example/team/shop/pull/7"),
    ev.END,
)
# These move with the clock.
_PASSING = ("strength", "stage", "fades_at", "since", "until")


def fill(project, api):
    user_create(username="keeper", role="operator", password=PASSWORD)
    store.fill(project, api)
    for entry in api.get("/lens/entries")["items"]:
        api.post(f"/lens/entries/{entry['id']}/pin")  # Or it would fade out of the list.
    api.post("/sessions/s1/messages", {"text": store.AWKWARD})
    api.ok("PATCH", "/project", {"holdout": 1, "token_budget": 1_000_000})
    api.send(*ev.LOOP, *ev.healthy(6), ev.END | {"outcome": "success"}, session="held-out")
    api.ok("PATCH", "/project", {"holdout": 0})
    api.send(ev.FAILING | {"id": "first"}, ev.FAILING, session="unfinished")
    for key in ("shipped", "shipped too"):
        api.send(ev.start(cwd="/shop", branch="tax"), *_SHIPPING, session=key)
    project_learn(project=project)


def answers(api, routes=ROUTES):
    return {route: _parsed(api.request("GET", route)) for route in routes}


def _parsed(response):
    assert response.status_code == 200, response
    content = _drained(response) if response.streaming else response.content
    return [json.loads(line, object_hook=_lasting) for line in content.splitlines()]


def _drained(response):
    """In another thread, since after a browser test this one has an event loop running."""

    async def read():
        return b"".join([chunk async for chunk in response])

    with ThreadPoolExecutor(1) as thread:
        content = thread.submit(async_to_sync(read)).result()
        thread.submit(lambda: connection.close()).result()
    return content


def _lasting(members):
    return {key: value for key, value in members.items() if key not in _PASSING}
