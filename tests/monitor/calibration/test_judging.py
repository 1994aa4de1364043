"""What counts as caught, false and saved."""

import pytest

from monitor.models import Reflection
from tests.monitor.calibration.history import FAILURE, SUCCESS, current_figures, store
from tests.support.events import LOOP, healthy, shell, start, usage


def test_a_failure_is_caught_and_all_that_it_spent_afterwards_is_saved(project):
    store(project, "failed", usage(100), *LOOP, usage(700, 50), *healthy(2), FAILURE)
    store(project, "missed", usage(9000), *healthy(2), FAILURE)

    figures = current_figures(project)
    assert str(figures.caught) == "1 of 2"
    assert (figures.tokens_saved_at_most, figures.steps_saved_at_most) == (750, 2)


def test_tokens_are_unknown_where_no_usage_was_reported(project):
    store(project, "failed", *LOOP, *healthy(2), FAILURE)

    assert current_figures(project).tokens_saved_at_most is None


def test_a_reflection_is_false_if_the_session_succeeded_without_it(project):
    store(project, "alarmed", *LOOP, *healthy(2), SUCCESS)
    store(project, "quiet", *healthy(5), SUCCESS, copies=3)

    figures = current_figures(project)
    assert (str(figures.false_alarms), figures.false_per_session) == ("1 of 4", 0.25)
    assert figures.false_per_1000_steps == 50


@pytest.mark.parametrize(("mode", "false", "undecided"), [("auto", 0, 1), ("shadow", 1, 0)])
def test_success_after_being_told_is_no_false_alarm(project, api, mode, false, undecided):
    api.ok("PATCH", "/project", {"mode": mode})
    api.send(*LOOP)
    api.send(*healthy(2), SUCCESS)

    figures = current_figures(project)
    assert (figures.false_reflections, figures.undecided_sessions) == (false, undecided)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decision", "ending", "caught", "false"),
    [
        ("dismiss", [FAILURE], "0 of 1", 1),
        ("dismiss", [], "None", 1),
        ("approve", [], "1 of 1", 0),
        ("approve", [SUCCESS], "None", 0),
    ],
)
def test_an_operators_decision_outweighs_the_outcome(project, api, decision, ending, caught, false):
    api.ok("PATCH", "/project", {"mode": "review"})
    api.send(*LOOP)
    api.post(f"/reflections/{Reflection.objects.get().pk}/{decision}")
    api.send(*ending, deliver=False)

    figures = current_figures(project)
    assert (str(figures.caught), figures.false_reflections) == (caught, false)


def test_a_broken_rule_is_no_false_alarm(project):
    store(project, "hasty", shell("git push -f origin main"), SUCCESS)

    assert Reflection.objects.get().detector == "rule_violation"
    assert current_figures(project).false_reflections == 0


def test_a_subagent_takes_its_parents_outcome_and_each_profile_its_own_sessions(project):
    store(project, "lead", start(profile="orchestrator"), *healthy(1), FAILURE)
    store(project, "helper", start(parent="lead-0"), *LOOP, copies=2)

    assert str(current_figures(project).caught) == "2 of 2"
    assert str(current_figures(project, profile_name="orchestrator").caught) == "0 of 1"
    assert set(project.calibrations.last().trials.values_list("family", flat=True)) == {0}
