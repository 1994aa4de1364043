"""A lookup says `verified` only of code that is shown to solve the task that was asked."""

import pytest

from memory.skills import library
from memory.skills.matching import task_digest
from memory.skills.models import Failure
from tests.memory.skills.examples import ADD, look_up, submit

WEAK, STRONG = "assert add(2, 2) == 4", "assert add(1, 2) == 3"
PRODUCT = "def add(a, b):\n    return a * b"


def is_verified(agent, task, tests=None):
    return agent.post("/skills/lookup", {"task": task, "tests": tests})["verified"]


@pytest.mark.parametrize("order", [(WEAK, STRONG), (STRONG, WEAK)], ids=["since", "before"])
def test_code_that_failed_its_own_task_is_unverified_until_that_is_forgotten(project, agent, order):
    for tests in order:
        submit(project, ADD.task, PRODUCT, tests)
    assert not is_verified(agent, ADD.task)
    assert not is_verified(agent, ADD.task, WEAK)
    library.failure_forget(failure=Failure.objects.get(), actor="ada")
    assert is_verified(agent, ADD.task)


def test_a_failure_in_a_lookup_counts_and_a_sound_solution_takes_over(project, agent):
    submit(project, ADD.task, PRODUCT, WEAK)
    look_up(project, ADD.task, STRONG)
    assert not is_verified(agent, ADD.task)
    submit(project, *ADD)
    answer = agent.post("/skills/lookup", {"task": ADD.task})
    assert (answer["verified"], answer["solution"]) == (True, ADD.solution)


def test_two_weak_asserts_do_not_verify_another_tasks_solution(project, agent):
    tests = "assert pick([1, 2, 2]) == 2\nassert pick([7]) == 7"
    submit(project, "Find the largest number in a list", "def pick(xs): return max(xs)", tests)
    asked = "Find the most frequent number in a list"
    assert look_up(project, asked, tests).solution
    assert not is_verified(agent, asked, tests)


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Split on .", "Split on ?"),
        ("Format it as %Y-%m", "Format it as %y-%M"),
        ("Convert bytes to MB", "Convert bytes to Mb"),
        ("Count the letter A", "Count the letter a"),
        ("Print YES if it is even", "Print Yes if it is even"),
        ("Call `getURL`", "Call `geturl`"),
    ],
)
def test_a_sign_or_a_values_case_makes_another_task(project, agent, stored, asked):
    submit(project, stored, ADD.solution, ADD.tests)
    answer = agent.post("/skills/lookup", {"task": asked})
    assert (answer["match"] == "exact", answer["verified"]) == (False, False)
    assert is_verified(agent, stored)


def test_the_case_of_plain_words_makes_none():
    task = "Reverse a string, then add it to the list."
    assert {task_digest(each) for each in (task.upper(), task.lower(), task[:-1])} == {
        task_digest(task)
    }
