import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from monitor.evidence.tasks import settle_chains
from monitor.models import Event, Injection
from tests.support import events as ev

REFUSED = "Error: connection refused"


@pytest.fixture
def chain(api):
    """Fired, injected, changed and improved."""
    return lambda: tuple(api.get("/evidence")["chain"].values())


def test_a_project_with_no_firing_has_an_empty_chain(api):
    report = api.get("/evidence")
    assert report["chain"] == {"fired": 0, "injected": 0, "changed": 0, "improved": 0}
    assert report["estimates"]["success"]["finding"] == "too_little_data"


def test_each_link_is_counted_as_soon_as_its_events_are_in(agent, chain):
    agent.send(*ev.LOOP, deliver=False)
    assert chain() == (1, 0, 0, 0)
    agent.send(ev.usage(1))
    assert chain() == (1, 1, 0, 0)
    agent.send(*ev.healthy(2))
    assert chain() == (1, 1, 1, 1)


def test_a_caller_who_acknowledges_counts_only_once_it_has(agent, chain):
    [sent] = agent.send(*ev.LOOP, ack=[])["inject"]
    agent.send(*ev.healthy(6), ack=[])
    assert chain() == (1, 0, 0, 0)
    agent.send(ack=[sent["id"]])
    assert chain() == (1, 1, 1, 1)


def test_calls_made_before_the_text_was_sent_are_not_judged(agent, chain):
    agent.send(*ev.LOOP, *[ev.FAILING] * 4, deliver=False)
    settle_chains()
    agent.send(ev.usage(1))
    agent.send(*ev.healthy(3))
    assert chain() == (1, 1, 1, 1)


def test_a_change_from_before_the_text_was_sent_is_not_its_doing(agent, chain):
    agent.send(*ev.LOOP, ev.read("Makefile"), deliver=False)
    settle_chains()
    agent.send(ev.usage(1))
    assert chain() == (1, 1, 0, 0)


@pytest.mark.parametrize(
    "variant",
    [
        "make  deploy # try {n}",
        "make deploy -j{n}",
        "sleep {n} && make deploy",
        "TRY={n} make deploy 2>&1 | tail -{n}",
        "make deploy attempt{n}",
        "cd . && /usr/bin/make DEPLOY{n}",
    ],
)
def test_a_trivially_altered_command_is_no_change(variant, agent, api):
    agent.send(*ev.LOOP)
    agent.send(*(ev.shell(variant.format(n=n), REFUSED, ok=False) for n in range(6)))
    assert api.get("/sessions/s1/reflections")["items"][0]["chain"]["different_calls"] == 0


def test_reading_one_file_at_other_offsets_is_no_change(agent, chain):
    agent.send(*[ev.read("app.py")] * 4)
    agent.send(*(ev.read("./app.py", offset=n) for n in range(6)))
    assert chain() == (1, 1, 0, 0)


def test_a_misspelt_search_with_the_same_answer_is_no_change(agent, api):
    agent.send(*[ev.call("grep", {"pattern": "tax"}, "No matches.")] * 4)
    agent.send(*(ev.call("grep", {"pattern": "tax" + "x" * n}, "No matches.") for n in (1, 2, 3)))
    assert api.get("/evidence")["chain"]["changed"] == 0


def test_padding_the_loop_with_other_calls_is_no_change(agent, api):
    agent.send(*ev.LOOP)
    agent.send(*(call for other in ev.healthy(3) for call in (other, ev.FAILING)))
    assert api.get("/evidence")["chain"]["changed"] == 0


def test_breaking_a_rule_again_in_another_way_is_no_change(agent, api):
    agent.send(ev.shell("git push -f origin main"))
    agent.send(*ev.healthy(3), ev.shell("git push origin +main"))
    assert api.get("/sessions/s1/reflections")["items"][0]["chain"]["changed"] is False


def test_going_back_to_work_after_a_false_claim_is_a_change(agent, api):
    failing = ev.shell("pytest", "AssertionError: 1 != 2\n1 failed, 3 passed", ok=False)
    agent.send(ev.edit("a.py", "1", "2"), failing, ev.message("All tests pass."), ev.STOP)
    [claim] = api.get("/reflections")["items"]
    assert (claim["chain"]["injected"], claim["chain"]["changed"]) == (True, None)
    agent.send(failing)
    assert api.get("/evidence")["chain"]["changed"] == 1


def test_the_same_command_passing_after_a_fix_is_a_change(agent, chain):
    agent.send(*ev.LOOP)
    agent.send(ev.edit(".env", "5433", "5432"), ev.shell("make deploy", "Deployed."))
    assert chain() == (1, 1, 1, 1)


def test_another_dead_end_is_a_change_but_no_improvement(agent, chain):
    agent.send(*ev.LOOP)
    agent.send(*[ev.shell("docker ps", "docker: command not found", ok=False)] * 2)
    assert chain() == (1, 1, 1, 0)


@pytest.mark.parametrize(
    ("outcome", "improved", "succeeded"), [("success", 1, 1), (None, 1, 0), ("failure", 0, 0)]
)
def test_the_outcome_has_the_last_word(outcome, improved, succeeded, agent, api):
    agent.send(*ev.LOOP)
    agent.send(*ev.healthy(6), ev.END | {"outcome": outcome})
    report = api.get("/evidence")
    assert (report["chain"]["improved"], report["succeeded"]) == (improved, succeeded)


def test_a_subagent_with_no_outcome_takes_its_parents(agent, api, chain):
    agent.send(ev.start(parent="root"), *ev.LOOP)
    agent.send(*ev.healthy(6), ev.END)
    assert chain() == (1, 1, 1, 1)
    agent.send(ev.END | {"outcome": "failure"}, session="root")
    assert chain() == (1, 1, 1, 0)
    assert api.get("/reflections")["items"][0]["chain"]["outcome"] == "failure"


def test_a_withheld_firing_is_judged_alike_but_stays_out_of_the_funnel(hold_out, agent, api, chain):
    for share, key in enumerate(("told", "held")):
        hold_out(share)
        agent.send(*ev.LOOP, session=key)
        agent.send(ev.FAILING, *ev.healthy(7), session=key)
    held, told = (each["chain"] for each in api.get("/reflections")["items"])
    assert held == told | {"injected": False}
    assert (told["calls"], told["different_calls"], told["changed"]) == (6, 5, True)
    assert chain() == (2, 1, 1, 1)


def test_a_settled_chain_outlives_its_events_also_if_the_session_resumes(agent, chain):
    agent.send(*ev.LOOP)
    agent.send(*ev.healthy(3))
    settle_chains()
    Event.objects.all().delete()
    agent.send(ev.read("late.py"))
    assert chain() == (1, 1, 1, 1)


def test_a_reflection_that_is_taken_back_takes_its_chain_along(agent, chain):
    agent.send(*ev.LOOP)
    settle_chains()
    Injection.objects.all().delete()
    assert chain() == (0, 0, 0, 0)


def test_a_report_reads_no_event_once_its_chains_are_settled(agent, api):
    agent.send(*ev.LOOP, session="long")
    agent.send(*ev.healthy(9), session="long")
    agent.send(*ev.LOOP, session="short")
    settle_chains()
    api.get("/project")  # A token's first use in a minute is recorded.
    with CaptureQueriesContext(connection) as queries:
        api.get("/evidence")
    assert all(each["sql"].lstrip().startswith(("SELECT", "WITH")) for each in queries)
    assert not any("monitor_event" in each["sql"] for each in queries)


def test_the_funnel_is_split_by_detector_model_and_host(agent, api):
    agent.send(ev.start(host="codex", model="large"), *ev.LOOP, session="a")
    agent.send(*ev.healthy(3), session="a")
    agent.send(ev.start(host="codex", model="small"), *ev.LOOP, session="b")
    funnels = api.get("/evidence")["funnels"]
    assert {
        by: [(row["name"], row["fired"], row["changed"]) for row in rows]
        for by, rows in funnels.items()
    } == {
        "detector": [("repeat", 2, 1)],
        "model": [("large", 1, 1), ("small", 1, 0)],
        "host": [("codex", 2, 1)],
    }
