import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from monitor.cleaning import clean_event
from monitor.models import Session
from monitor.sessions.arms import arm_draw
from monitor.trajectories.importing import events_import
from tests.support import events as ev


def test_a_held_out_session_has_its_reflection_withheld(hold_out, agent, api):
    assert hold_out(1)["holdout"] == 1
    assert agent.told(*ev.LOOP) == []
    assert api.get("/sessions/s1/reflections")["items"][0]["status"] == "withheld"
    assert api.get("/evidence")["withheld"] == 1


def test_a_withheld_reflection_does_not_come_up_for_review(api, agent):
    api.ok("PATCH", "/project", {"holdout": 1, "mode": "review"})
    agent.send(*ev.LOOP)
    assert [each["status"] for each in api.get("/reflections")["items"]] == ["withheld"]


def test_an_operators_message_reaches_a_held_out_session(hold_out, agent, api):
    hold_out(1)
    agent.send(*ev.LOOP)
    api.post("/sessions/s1/messages", {"text": "Try the staging host."})
    assert agent.told(ev.FAILING) == ["Try the staging host."]


def test_a_fact_correction_reaches_a_held_out_session(hold_out, agent, api):
    hold_out(1)
    agent.send(ev.start())
    fact = api.post("/facts", {"text": "Deploys run on Fridays."})
    agent.get("/facts?q=deploys&session=s1")
    api.post(f"/facts/{fact['id']}/retract", {"reason": "They run daily."})
    assert [each["source"] for each in agent.send(*ev.LOOP)["inject"]] == ["fact"]


@pytest.mark.parametrize(("share", "sources"), [(0, ["reflection", "skill"]), (1, [])])
def test_advice_from_earlier_sessions_goes_with_the_reflection(share, sources, hold_out, agent):
    mended = ev.FAILING | {"ok": True, "output": "Deployed."}
    agent.send(ev.FAILING, ev.shell("docker compose up db"), mended, ev.END, session="earlier")
    hold_out(share)
    assert [each["source"] for each in agent.send(*ev.LOOP)["inject"]] == sources


def test_no_advice_comes_before_a_first_firing(api, agent):
    mended = ev.FAILING | {"ok": True, "output": "Deployed."}
    agent.send(ev.FAILING, ev.shell("docker compose up db"), mended, ev.END, session="earlier")
    api.ok("PATCH", "/project", {"holdout": 1e-12, "muted": ["repeat"]})
    assert agent.told(*ev.LOOP) == []


@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 0)])
def test_a_new_share_moves_neither_a_session_nor_its_later_children(before, after, hold_out, agent):
    hold_out(before)
    agent.send(ev.usage(10), session="root")
    hold_out(after)
    agent.send(ev.start(parent="root"), session="child")
    agent.send(ev.start(parent="child"), session="grandchild")
    for key in ("root", "child", "grandchild"):
        assert bool(agent.told(*ev.LOOP, session=key)) == (not before)


def test_a_parent_that_is_named_late_still_passes_on_its_arm(hold_out, agent):
    hold_out(1)
    agent.send(ev.start(), session="root")
    hold_out(0)
    agent.send(ev.read("a.py"), session="child")
    assert agent.told(ev.start(parent="root"), *ev.LOOP, session="child") == []


def test_what_was_queued_is_withheld_once_the_family_turns_out_held_out(hold_out, agent, api):
    hold_out(1)
    agent.send(ev.start(), session="root")
    hold_out(0)
    agent.send(ev.start(parent="child"), *ev.LOOP, deliver=False)
    api.post("/sessions/s1/messages", {"text": "Look at the port."})
    agent.send(ev.start(parent="root"), session="child")
    assert agent.told(ev.usage(1)) == ["Look at the port."]
    assert api.get("/evidence")["withheld"] == 1


def test_a_family_in_one_request_is_told_and_counted_by_its_roots_arm(hold_out, agent, api):
    hold_out(1)
    agent.send(ev.start(), session="root")
    hold_out(1e-12)
    parent = ev.start(parent="root") | {"session": "stored later"}
    assert agent.told(ev.start(parent="stored later"), *ev.LOOP, parent) == []
    assert api.get("/evidence")["arms"]["held_out"]["sessions"] == 1


@pytest.mark.slow
def test_a_family_that_arrives_youngest_first_shares_one_arm(hold_out, agent):
    hold_out(0.5)
    families = [[f"{role} {n}" for role in ("grandchild", "child", "root")] for n in range(12)]
    for keys in families:
        for key, parent in zip(keys, [*keys[1:], ""], strict=True):
            agent.send(ev.start(parent=parent), session=key)
    loops = [call | {"session": key} for keys in families for key in keys for call in ev.LOOP]
    told = {each["session"] for each in agent.send(*loops)["inject"]}
    assert all(len({key in told for key in keys}) == 1 for keys in families)


def test_a_child_that_fires_before_its_parent_arrives_has_the_parents_arm(hold_out, agent):
    hold_out(0.5)
    for n in range(12):
        child = agent.told(ev.start(parent=f"root {n}"), *ev.LOOP, session=f"child {n}")
        assert bool(child) == bool(agent.told(*ev.LOOP, session=f"root {n}"))


def test_the_share_is_the_chance_of_being_held_out_and_drawing_makes_no_query(project):
    project.holdout = 0.2
    sessions = [Session(project=project, key=f"s{n}", origin="live") for n in range(4000)]
    with CaptureQueriesContext(connection) as queries:
        for session in sessions:
            arm_draw(session)
    assert 0.16 < sum(session.held_out for session in sessions) / 4000 < 0.24
    assert not queries


def test_an_imported_session_is_in_no_arm(hold_out, project, api):
    hold_out(1)
    project.refresh_from_db()
    events_import(project=project, events=[clean_event(e | {"session": "log"}) for e in ev.LOOP])
    report = api.get("/evidence")
    assert (report["recorded"], report["withheld"]) == (1, 0)
    assert project.sessions.get().holdout == 0


@pytest.mark.parametrize("share", [-0.1, 1.5, "half", None, True, float("nan"), 10**400])
def test_a_share_outside_zero_to_one_is_refused(share, api):
    response = api.request("PATCH", "/project", {"holdout": share})
    assert response.status_code == 422
    assert b"holdout" in response.content
