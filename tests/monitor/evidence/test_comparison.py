import pytest

from cogneti_web import gateway
from cogneti_web.demo.evidence import SESSIONS, seed
from monitor.evidence.models import Participant
from monitor.models import Origin
from tests.support import events as ev

REREAD = ev.read("settings.py")


@pytest.fixture
def arms(api):
    return lambda: api.get("/evidence")["arms"]


def to_all(keys, *events):
    return [event | {"session": key} for key in keys for event in events]


@pytest.fixture
def fired(hold_out, agent):
    """The sessions that were told of their rut, and those that were not."""
    hold_out(0.5)
    keys = {f"s{n}" for n in range(60)}
    told = {each["session"] for each in agent.send(*to_all(keys, *[REREAD] * 4))["inject"]}
    return told, keys - told


@pytest.mark.slow
def test_agents_that_heed_reflections_show_an_effect_on_all_three(fired, agent, api):
    told, held = fired
    agent.send(
        *to_all(told, *ev.healthy(2), ev.usage(600), ev.END | {"outcome": "success"}),
        *to_all(held, REREAD, ev.usage(1000), ev.END | {"outcome": "failure"}),
    )
    report = api.get("/evidence")
    assert report["arms"]["told"]["sessions"] == len(told)
    assert {name: (e["finding"], e["effect"]) for name, e in report["estimates"].items()} == {
        "strategy_change": ("higher", pytest.approx(1)),
        "success": ("higher", pytest.approx(1)),
        "tokens": ("lower", pytest.approx(-0.4)),
    }


def test_outcomes_that_go_missing_in_one_arm_are_warned_of(fired, agent, api):
    told, held = fired
    agent.send(*to_all(told, ev.END | {"outcome": "success"}), *to_all(held, ev.END))
    report = api.get("/evidence")
    assert report["arms"]["held_out"]["unknown_outcomes"] == len(held)
    assert report["estimates"]["success"]["finding"] == "too_little_data"
    assert ["unknown" in each for each in report["warnings"]] == [True]


def test_a_family_counts_once_with_the_outcome_of_its_root(hold_out, agent, api, arms):
    hold_out(1)
    agent.send(ev.start(), session="root")
    for key in ("one", "two"):
        agent.send(ev.start(parent="root"), *ev.LOOP, session=key)
    api.post("/sessions/two/messages", {"text": "Look at the port."})
    agent.send(*to_all(["one", "two"], ev.END | {"outcome": "failure"}))
    agent.send(ev.END | {"outcome": "success"}, session="root")
    assert arms()["held_out"] == {
        "sessions": 1,
        "running": 0,
        "successes": 1,
        "failures": 0,
        "unknown_outcomes": 0,
        "interventions": 1,
    }


def test_a_root_that_turns_out_to_be_a_subagent_is_not_counted_twice(hold_out, agent, arms):
    hold_out(1)
    agent.send(*to_all(["root", "child"], *ev.LOOP))
    agent.send(ev.start(parent="root"), session="child")
    assert arms()["held_out"]["sessions"] == 1


def test_a_firing_at_the_end_of_a_turn_is_withheld_and_counted(hold_out, agent, arms):
    hold_out(1)
    agent.send(ev.edit("a.py", "1", "2"), ev.shell("pytest", "1 failed, 3 passed", ok=False))
    assert agent.told(ev.message("All tests pass."), ev.STOP) == []
    assert arms()["held_out"]["sessions"] == 1


def test_a_first_firing_counts_though_it_was_dismissed(api, agent, arms):
    api.ok("PATCH", "/project", {"holdout": 1e-12, "mode": "review"})
    agent.send(*ev.LOOP)
    api.post(f"/reflections/{api.get('/reflections')['items'][0]['id']}/dismiss")
    assert arms()["told"]["sessions"] == 1


def test_both_arms_are_judged_from_the_end_of_the_request_that_fired(hold_out, agent, arms):
    for share in (1, 1e-12):
        hold_out(share)
        agent.send(*ev.LOOP, *[ev.FAILING] * 4, session=str(share), deliver=False)
        agent.send(*ev.healthy(6), session=str(share), deliver=False)
    arms()
    assert list(Participant.objects.values_list("after_step", "different")) == [(7, 6)] * 2


@pytest.mark.parametrize("settings", [{"holdout": 0}, {"holdout": 0.5, "mode": "shadow"}])
def test_firings_with_no_draw_behind_them_are_in_neither_arm(settings, api, agent, arms):
    api.ok("PATCH", "/project", settings)
    agent.send(*ev.LOOP)
    assert [arm["sessions"] for arm in arms().values()] == [0, 0]


def test_an_observed_session_is_in_neither_arm(project, arms):
    project.holdout = 1
    gateway.receive(project=project, events=to_all(["spans"], *ev.LOOP), origin=Origin.OTLP)
    assert [arm["sessions"] for arm in arms().values()] == [0, 0]


@pytest.mark.slow
def test_the_demos_history_is_shown_as_simulated_until_a_real_session_comes(project, agent, api):
    seed(project)
    seed(project)
    report = api.get("/evidence")
    assert (report["simulated"], report["holdout"]) == (True, 0)
    assert sum(arm["sessions"] for arm in report["arms"].values()) == SESSIONS
    agent.send(*ev.LOOP)
    report = api.get("/evidence")
    assert (report["simulated"], report["chain"]["fired"]) == (False, 1)
    assert report["arms"]["told"]["sessions"] == 0
