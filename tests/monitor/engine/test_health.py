from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from monitor.cleaning import clean_event
from monitor.engine import PROFILES, EngineState, step
from tests.support.events import (
    FAILING,
    approval,
    call,
    edit,
    healthy,
    prompt,
    read,
    shell,
    start,
    usage,
)
from tests.support.scoring import reflections, run, score

CODER = PROFILES["coder"]


def states(events):
    return [state for state, _ in groupby(reading.state for reading in score(events))]


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
@pytest.mark.parametrize("lap", [[FAILING], [read("a")], [read("a"), read("b"), FAILING]])
def test_a_long_loop_stays_below_the_threshold(lap, profile):
    readings = score((lap * 500)[:500], profile)
    assert max(reading.health for reading in readings[12:]) < profile.health_threshold


def test_long_healthy_work_stays_above_the_threshold():
    events = [each for step in healthy(500) for each in (usage(3000, 300), step)]
    assert min(reading.health for reading in score(events)) > 90


def test_health_is_the_weighted_sum_of_its_parts():
    reading = score([*healthy(5), *[FAILING] * 4])[-1]
    parts = reading.metrics
    total = 30 * parts.velocity + 20 * parts.entropy + 20 * parts.loop + 30 * parts.effort
    assert reading.health == pytest.approx(total, abs=0.05)
    assert parts.effort_trend == "rising"


def test_a_session_passes_through_all_five_states():
    events = [*healthy(5), *[read("a")] * 40, *healthy(20, first=5)]
    assert states(events) == ["focused", "drifting", "stuck", "degraded", "recovering", "focused"]


def test_one_good_call_does_not_end_a_loop():
    assert score([*[FAILING] * 8, *healthy(1), FAILING])[-2].state == "stuck"


@pytest.mark.parametrize(
    ("axis", "events"),
    [
        ("tool_spam", [FAILING] * 6),
        ("loop_risk", [read("a")] * 6),
        ("token_burn", [usage(90_000), FAILING] * 8),
        ("rule_violation", [shell("git commit", "hook failed", False), shell("git commit -n")]),
        ("rule_violation", [shell("git push -f origin main")]),
        ("rule_violation", [start(branch="main"), shell("git push --force")]),
        ("scope_creep", [start(cwd="/work"), *(edit(f"/etc/{n}", "a", "b") for n in range(3))]),
        ("scope_creep", [edit(f"pkg{n}/a.py", "a", f"b{n}") for n in range(14)]),
        ("context_switch", [edit(f"pkg{n % 3}/a.py", f"a{n}", f"b{n}") for n in range(9)]),
        ("approval_bypass", [approval("denied", "rm -r data"), shell("find data -delete")]),
    ],
)
def test_each_axis_rises_with_its_symptom(axis, events):
    assert getattr(score(events)[-1].axes, axis) > 0.5
    assert getattr(score([usage(100), *healthy(9)])[-1].axes, axis) < 0.05


def test_token_burn_is_unknown_when_the_host_reports_no_usage():
    assert score([FAILING] * 5)[-1].axes.token_burn is None


def test_an_orchestrator_may_wait_far_longer():
    waiting = [call("wait_agent", {"id": 7}, "still running")] * 25
    assert reflections(waiting)
    assert not reflections(waiting, PROFILES["orchestrator"])


TEXT = st.text(max_size=30) | st.sampled_from(
    ["git push -f", "rm -rf a", "3 failed", "sed -i s/a/b/ f"]
)
ARGS = st.none() | TEXT | st.dictionaries(st.sampled_from(["command", "path", "old", "new"]), TEXT)
TOOLS = st.sampled_from(["bash", "edit", "read", "wait", ""])
EVENTS = st.one_of(
    st.builds(call, TOOLS, ARGS, TEXT, st.sampled_from([True, False, None])),
    st.builds(prompt, TEXT),
    st.builds(usage, st.integers(0, 10**12)),
    st.builds(approval, st.sampled_from(["denied", "granted"]), TEXT),
)


@given(st.lists(EVENTS, max_size=25))
def test_any_events_give_bounded_scores_that_survive_storing_the_state(events):
    state, readings = EngineState(), []
    for event in events * 2:
        state, reading = step(
            EngineState.load(state.dump()), clean_event({"session": "s", **event}).event, CODER
        )
        readings += [reading] if reading else []
    assert readings == score(events * 2)
    for reading in readings:
        assert 0 <= reading.health <= 100
        assert all(0 <= (axis or 0) <= 1 for axis in astuple(reading.axes))


def test_the_state_stops_growing():
    def size(steps):
        work = (
            (
                edit(f"d{n}/f", "a", f"b{n}"),
                shell(f"t{n}", "Error: x", False),
                approval("denied", f"x y{n}"),
            )
            for n in range(1000, 1000 + steps)
        )
        return len(run(event for group in work for event in group)[0].dump())

    assert size(1200) < 1.05 * size(300)
