from dataclasses import replace

import msgspec
import pytest
from django.db.models import F

from memory.skills import library, stats
from memory.skills.models import Failure, Proof, Run, Skill, Trace
from memory.skills.runs import RETRY_AFTER
from monitor.lib.errors import ConflictError
from monitor.models import AuditEntry
from tests.memory.skills.examples import (
    ADD,
    PARENTHESES,
    REWORDED,
    WRONG_ADD,
    counting,
    look_up,
    require_sandbox,
    submit,
)


def test_the_same_task_in_other_case_and_spacing_is_exact_and_runs_nothing(project):
    submit(project, *ADD)
    answer = look_up(project, "\ufeff  ADD two\r\nnumbers ", ADD.tests.replace("\n", "\r\n"))
    assert (answer.match, answer.solution, answer.verified) == ("exact", ADD.solution, True)
    assert Run.objects.count() == 1


def test_new_tests_are_run_before_an_exact_match_is_returned(project):
    submit(project, *ADD)
    assert look_up(project, ADD.task, "assert add(2, 2) == 4").verified
    answer = look_up(project, ADD.task, "assert add('2', '2') == 4")
    assert (answer.match, answer.solution) == ("none", None)
    assert [failure.solution for failure in answer.avoid] == [ADD.solution]


def test_a_reworded_task_gets_the_solution_under_the_name_that_its_tests_use(project):
    submit(project, *PARENTHESES)
    answer = look_up(project, REWORDED, PARENTHESES.tests.replace("is_valid", "balanced"))
    assert (answer.match, answer.verified) == ("similar", True)
    assert answer.solution == PARENTHESES.solution.replace("is_valid", "balanced")


def test_other_forms_of_a_word_count_as_the_same(project):
    submit(project, "Merge sorted ranges", ADD.solution, ADD.tests)
    assert look_up(project, "Merging and sorting a range").match == "similar"


def test_the_same_strong_tests_find_a_task_that_shares_no_word(project):
    submit(project, *PARENTHESES)
    assert look_up(project, "括弧の対応を調べる", PARENTHESES.tests).match == "similar"


def test_the_same_words_do_not_make_the_same_task(project):
    stored, asked = counting("<"), counting("(")
    submit(project, *stored)
    assert look_up(project, asked.task, asked.tests).match == "none"
    assert not Failure.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "tests", "verified"),
    [
        ("Multiply a pair of whole numbers together.", "assert add(2, 2) == 4", False),
        ("Multiply two numbers.", "assert times(2, 2) == 4", False),
        ("Give the sum of two numbers.", "assert plus(1, 2) == 3\nassert plus(4, 5) == 9", False),
        ("Give the sum of two numbers.", "for n in range(5): assert plus(n, 2) == n + 2", True),
        ("Two numbers add", "assert plus(1, 2) == 3 and plus(4, 5) == 9", True),
    ],
)
def test_the_fewer_the_checks_the_closer_a_verified_task_must_be(project, task, tests, verified):
    submit(project, *ADD)
    answer = look_up(project, task, tests)
    assert (answer.match, answer.verified, bool(answer.note)) == ("similar", verified, not verified)
    assert stats.stats(project).calls_saved == verified


def test_without_tests_only_an_exact_match_is_verified(project):
    submit(project, *counting("<"))
    answers = [look_up(project, task) for task in (counting("<").task, counting("(").task, "Sort")]
    assert [(each.match, each.verified) for each in answers] == [
        ("exact", True),
        ("similar", False),
        ("none", False),
    ]
    assert stats.stats(project) == stats.Stats(1, 0, 0, lookups=3, calls_saved=1, hit_rate=1 / 3)


def test_tests_that_check_nothing_get_no_solution_and_harm_no_skill(project):
    submit(project, *ADD)
    answer = look_up(project, ADD.task, "assert True")
    assert (answer.match, "check nothing" in answer.note) == ("none", True)
    assert not Failure.objects.exists()


def test_a_solution_that_only_met_faulty_tests_is_not_to_be_avoided(project):
    submit(project, ADD.task, ADD.solution, "assert True")
    assert Failure.objects.exists()
    assert look_up(project, ADD.task).avoid == look_up(project, "Add up two numbers").avoid == []


def test_another_project_gets_nothing(project, other_project):
    submit(project, *ADD)
    submit(project, ADD.task, WRONG_ADD, ADD.tests)
    answer = look_up(other_project, ADD.task, ADD.tests)
    assert (answer.match, answer.avoid) == ("none", [])


def test_a_failure_is_kept_whole_and_returned_for_related_tasks_only(project):
    submit(project, ADD.task, WRONG_ADD, ADD.tests, model="m", fragments=3, context="from notes")
    [failure] = look_up(project, "Add up two whole numbers").avoid
    kept = (failure.task, failure.model, failure.fragments, failure.context, failure.cause)
    assert kept == (ADD.task, "m", 3, "from notes", "test_failed")
    assert "returned -1" in failure.error
    assert look_up(project, PARENTHESES.task).avoid == []


def test_a_solution_known_to_fail_is_not_run_again_until_it_is_forgotten(project):
    def is_remembered():
        return submit(project, ADD.task, WRONG_ADD, ADD.tests).remembered

    assert [is_remembered(), is_remembered()] == [False, True]
    library.failure_forget(failure=Failure.objects.get(count=2), actor="ada")
    assert not is_remembered()


def test_a_run_that_the_clock_ended_is_tried_again_later_and_a_pass_clears_its_failure(project):
    starved = replace(require_sandbox(), wall_seconds=0).validate(ADD.solution, ADD.tests)
    submit(project, *ADD)
    Run.objects.update(verdict=msgspec.to_builtins(starved))
    assert submit(project, *ADD).verdict.cause == Failure.objects.get().cause == "timeout"
    assert Trace.objects.get(outcome="failed").skill is None
    Run.objects.update(requested_at=F("requested_at") - RETRY_AFTER)
    assert submit(project, *ADD).verdict.valid
    assert not Failure.objects.exists()


def test_every_attempt_leaves_a_trace(project):
    look_up(project, ADD.task, ADD.tests)
    submit(project, ADD.task, "def add(", ADD.tests, model="small")
    submit(project, *ADD, model="large", tools=["editor"])
    look_up(project, ADD.task, ADD.tests)
    traces = Trace.objects.filter(duration_ms__gt=0).order_by("pk")
    assert list(traces.values_list("outcome", "cause", "model", "tools")) == [
        ("miss", "", "", ["cache"]),
        ("failed", "syntax_error", "small", ["sandbox"]),
        ("passed", "", "large", ["editor", "sandbox"]),
        ("hit", "", "", ["cache"]),
    ]


def test_a_retired_skill_stays_retired_until_it_is_restored(project):
    skill = submit(project, *ADD).skill
    library.skill_retire(skill=skill, actor="ada", reason="Too slow")
    assert submit(project, *ADD).note == library.IS_RETIRED
    assert look_up(project, ADD.task, ADD.tests).match == look_up(project, ADD.task).match == "none"
    with pytest.raises(ConflictError):
        library.skill_retire(skill=skill, actor="ada", reason="")
    library.skill_restore(skill=skill, actor="ada")
    assert look_up(project, ADD.task).match == "exact"
    assert AuditEntry.objects.filter(subject=str(skill)).count() == 2


def test_secrets_are_not_stored_and_what_is_stored_still_passes(project):
    key = "sk-" + "a1" * 12
    solution = f"API_KEY = '{key}'\ndef strong(password): return len(password) == 7"
    tests = "assert strong(password='hunter2')"
    assert submit(project, f"Check a password. Use {key}", solution, tests).skill
    stored = str([list(model.objects.values()) for model in (Skill, Proof, Trace, Run)])
    assert key not in stored
    assert "hunter2" not in stored
    assert look_up(project, f"Check a password. Use {key}", tests).verified


def test_a_solution_that_needs_its_secret_is_valid_but_not_stored(project):
    solution = "def size():\n    password = 'hunter2'\n    return len(password)"
    submission = submit(project, "Size", solution, "assert size() == 7")
    assert (submission.verdict.valid, submission.note) == (True, library.NEEDS_SECRET)
    assert not Skill.objects.exists()
