import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from monitor.models import Event, Token
from tests.support.events import (
    END,
    FAILING,
    LOOP,
    STOP,
    approval,
    healthy,
    message,
    prompt,
    shell,
    start,
    usage,
)


def test_a_session_is_summarised_from_its_events(api):
    api.send(start(parent="boss", model="m"), prompt("Mend it"), usage(10, 2), *LOOP)
    session = api.get("/sessions/s1")
    assert (session["parent"], session["steps"], session["state"]) == ("boss", 3, "stuck")
    assert session["tokens"] == {"input": 10, "output": 2, "cache_read": 0, "cache_write": 0}
    assert len(session["axes"]) == 7
    assert [each["title"] for each in api.get("/sessions")["items"]] == ["Mend it"]


def test_what_is_unknown_is_null(api):
    api.send(prompt("Hello"))
    session = api.get("/sessions/s1")
    assert session["health"] is session["state"] is session["tokens"]["input"] is None


def test_a_repeated_id_is_a_duplicate_within_a_batch_and_after_it(api):
    event = FAILING | {"id": "a"}
    assert [api.send(event, event)["duplicates"] for _ in range(2)] == [1, 2]
    assert api.send(event, session="another")["accepted"] == 1
    assert api.get("/sessions/s1")["steps"] == 1


def test_repeated_usage_replaces_the_counts_and_a_late_retry_does_not_undo_that(api):
    early, final = usage(10, 1, id="reply"), usage(10, 50, id="reply")
    for event in (early, final, early):
        api.send(event)
    assert api.get("/sessions/s1")["tokens"]["output"] == 50


def test_a_bad_event_costs_only_itself(api):
    reply = api.post("/events", {"events": [7, {"session": "s", **FAILING}, {"session": "s"}]})
    assert reply["accepted"] == 1
    assert [each["index"] for each in reply["rejected"]] == [0, 2]


def test_odd_and_huge_text_is_stored(api):
    odd = "nul \x00 half \ud83d"
    huge = shell(odd, "line of output\n" * 350_000, extra={odd: float("inf")})
    assert api.send(start(title=odd), prompt(odd), huge, session=odd)["accepted"] == 3
    assert len(json.dumps(Event.objects.get(type="tool_call").data)) < 10_000


def test_no_secret_reaches_any_table(api, project):
    key = "sk-ant-api03-" + "Zq8vN2xLr4Tk9Wm3"
    api.send(prompt(f"Use {key}"), *[shell(f"deploy {key}", f"Error: bad {key}", ok=False)] * 3)
    session = project.sessions.get()
    tables = (
        project.sessions,
        session.events,
        session.injections,
        session.reflections,
        Token.objects,
    )
    stored = repr([list(rows.values()) for rows in tables]).lower()
    assert "[redacted]" in stored
    assert key.lower() not in stored
    assert api.token.lower() not in stored


def test_a_token_sees_no_other_project(api, api_as, other_project):
    api.send(*LOOP, deliver=False)
    foreign = api_as("operator", other_project)
    assert foreign.request("GET", "/sessions/s1").status_code == 404
    assert foreign.told(FAILING) == []
    assert (foreign.get("/sessions/s1")["steps"], api.get("/sessions/s1")["steps"]) == (1, 3)


@pytest.mark.parametrize(
    ("events", "activity"),
    [
        ([start()], "idle"),
        ([prompt("Go")], "working"),
        ([FAILING, approval("requested", "ls")], "waiting"),
        ([approval("requested", "ls"), approval("granted", "ls")], "working"),
        ([FAILING, STOP, usage(1), message("Done")], "idle"),
        ([END, usage(1), message("Late"), STOP], "ended"),
        ([END, prompt("More")], "working"),
        ([END, prompt("More", by="cogneti")], "ended"),
    ],
)
def test_activity_follows_the_events(api, events, activity):
    api.send(*events)
    assert api.get("/sessions/s1")["activity"] == activity


def test_concurrent_batches_lose_and_double_nothing(server, api, project):
    def send(number):
        order = "abc" if number % 2 else "cba"
        own = [healthy(1, number)[0] | {"session": key, "id": f"own {number}"} for key in order]
        shared = {"session": "a", "id": "shared", **FAILING}
        return api.post("/events", {"events": [*own, shared]})["accepted"]

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(send, range(40))) == 121
    steps = project.sessions.get(key="a").events.order_by("seq").values_list("reading__step")
    assert [step for (step,) in steps] == list(range(1, 42))


def test_a_hook_that_waited_for_its_twin_finds_its_event_stored(server, api, project):
    def send(number):
        return api.post("/events", {"events": [{"session": "a", "id": number // 4, **FAILING}]})

    with ThreadPoolExecutor(4) as pool:
        assert sum(reply["accepted"] for reply in pool.map(send, range(80))) == 20


@pytest.mark.parametrize("key", ["a/b/trajectory", "100% ?#&", "%2F", "сессия 会话", "\n"])
def test_any_session_id_works_in_a_path(server, api, key):
    api.send(FAILING, session=key)
    path = f"/sessions/{quote(key, safe='')}"
    assert api.get(path)["session"] == key
    assert json.loads(api.request("GET", f"{path}/trajectory").text.splitlines()[-1])["steps"] == 1
