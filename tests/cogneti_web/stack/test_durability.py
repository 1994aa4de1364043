"""Several web processes, and `kill -9`. Both run on one compose stack, which is slow to start."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle

from tests.support.events import FAILING, LOOP, edit, healthy, prompt, shell
from tests.support.fleet import Fleet
from tests.support.pulse import pulse_on
from tests.support.server import Server
from tests.support.site import Page

EVENTS = [
    {"id": str(number), "time": f"2026-01-01T10:00:{number:02}Z", **event}
    for number, event in enumerate(
        [prompt("Deploy"), *healthy(6), *[FAILING] * 8, edit("a.py", "x", "y"), shell("ls"), *LOOP]
    )
]
READINGS = """
    SELECT event.key, event.reading FROM monitor_event event
    JOIN monitor_session session ON session.id = event.session_id
    WHERE session.key = %s ORDER BY seq
"""


def test_a_second_web_process_beside_cogneti_up_scores_and_shows_the_same(up):
    check_two_web_processes(up)


def test_cogneti_up_loses_nothing_and_recovers_when_its_processes_are_killed(up):
    check_kills(up)


def test_the_compose_files_parts_share_sessions_and_survive_kills_over_redis(compose):
    check_two_web_processes(compose)
    check_kills(compose)


def check_kills(installation):
    site = installation.site
    fleet = Fleet(site)
    with Page(site) as page:
        for name, kill in installation.kills.items():
            failures = fleet.failures
            fleet.work_through(kill)
            assert (fleet.failures > failures) == (name in ("web", "postgres")), name
            assert pulse_on(site.dsn), f"no task runs after the kill of {name}"
            page.await_updates()
    fleet.check()


def check_two_web_processes(installation):
    with Server(command="web", env=installation.env) as server:
        sites = one, other = installation.site, replace(installation.site, url=server.url)
        for site, event in zip(cycle(sites), EVENTS):
            site.send("in-turn", event)
        assert one.rows(READINGS, "in-turn") == scored_on(other, EVENTS, "alone")
        assert reflections(one, "in-turn") == reflections(other, "alone") != []

        with ThreadPoolExecutor(16) as threads:
            sent = [
                threads.submit(site.send, "at-once", event) for event in EVENTS for site in sites
            ]
        assert sum(each.result()["accepted"] for each in sent) == len(EVENTS)
        raced = one.rows(READINGS, "at-once")
        assert raced == scored_on(other, [EVENTS[int(key)] for key, _ in raced], "same-order")

        for site in sites:
            with Page(site) as page:
                assert page.hears_from(one)
                assert page.hears_from(other)


def scored_on(site, events, session):
    for event in events:
        site.send(session, event)
    return site.rows(READINGS, session)


def reflections(site, session):
    items = site.http.get(f"/sessions/{session}/reflections").json()["items"]
    return [(each["step"], each["text"], each["status"]) for each in items]
