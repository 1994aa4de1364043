from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory.lens.cycles import lens_refresh, settings_update
from memory.lens.models import Entry
from memory.lens.rules import strength as rules
from memory.lens.rules.strength import Curve
from monitor.models import Alert

START = datetime(2026, 1, 1, tzinfo=UTC)
curves = st.builds(Curve, st.floats(0.06, 0.99), st.just(START), st.floats(1, 100))
spans = st.lists(st.timedeltas(timedelta(0), timedelta(days=5)), min_size=1, max_size=50)


def stepped(curve, steps):
    for step in steps:
        curve = Curve(curve.at(curve.since + step), curve.since + step, curve.half_life)
    return curve


@given(curves, spans)
def test_decay_in_many_small_steps_equals_one_large_step(curve, steps):
    assert stepped(curve, steps).level == pytest.approx(
        curve.at(sum(steps, START)), rel=1e-9, abs=0
    )


@given(curves, spans)
def test_feedback_survives_any_decay(curve, steps):
    praised = curve._replace(level=rules.raised(curve.level))
    blamed = curve._replace(level=rules.lowered(curve.level))
    levels = [stepped(each, steps).level for each in (blamed, curve, praised)]
    assert levels[0] < levels[1] < levels[2]


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(1, 72), min_size=1, max_size=5), st.sampled_from([1, -1]))
def test_stored_feedback_survives_however_often_the_job_and_the_compiler_run(
    project, agent, add, entry, wait, hours, value
):
    with transaction.atomic():
        key = add("Read the diff")
        agent.post("/lens/feedback", {"value": value, "ids": [key]})
        for each in hours:
            wait(hours=each)
            lens_refresh(project=project)
            agent.get("/lens")
        level, days = {1: (0.85, 7 * 1.3), -1: (0.45, 7)}[value]
        expected = level * 0.5 ** (sum(hours) / 24 / days)
        assert entry(key)["strength"] == pytest.approx(expected, abs=1e-3)
        transaction.set_rollback(True)


def test_strength_halves_in_a_week_and_more_slowly_when_reinforced(add, strength, wait):
    plain, repeated = add("Read the diff", confidence=1), add("Profile first", confidence=1)
    add("Profile first")
    wait(days=7)
    assert (strength(plain), strength(repeated)) == (0.5, 0.59)


@pytest.mark.parametrize("days", [0, 3, 40, 100_000])
def test_the_database_weighs_an_entry_as_python_does(add, wait, days):
    add("Read the diff")
    wait(days=days)
    stored = Entry.objects.weighed().annotate(value=F("weight")).get()
    assert stored.value == pytest.approx(stored.strength, abs=1e-5)


def test_a_new_half_life_applies_from_the_moment_it_is_set(project, add, strength, wait):
    key = add("Read the diff", confidence=0.8)
    wait(days=7)
    settings_update(project=project, changes={"half_life_days": 1}, actor="ada")
    assert strength(key) == 0.4
    wait(days=1)
    assert strength(key) == 0.2


def test_a_faded_entry_leaves_the_lens_and_a_pinned_one_stays(api, add, strength, wait):
    add("Read the diff")
    pinned = add("Profile first")
    api.post(f"/lens/entries/{pinned}/pin")
    wait(days=400)
    lens = api.get("/lens")["text"]
    assert ("Read the diff" in lens, "Profile first" in lens) == (False, True)
    api.post(f"/lens/entries/{pinned}/unpin")
    assert strength(pinned) == 0.7


def test_operators_are_told_once_before_an_override_fades(project, agent, add, wait):
    add("Back up before a migration", "override")
    wait(days=40)
    lens_refresh(project=project)
    assert not Alert.objects.exists()
    wait(days=5)
    lens_refresh(project=project)
    lens_refresh(project=project)
    assert "Back up before a migration" in Alert.objects.get().text
    assert "Back up before a migration" in agent.get("/lens")["text"]
