from datetime import timedelta

import pytest
from django.db.models import F

from memory.skills import consolidation, library, tasks
from memory.skills.models import Consolidation, Run, Skill, Trace
from tests.memory.skills.examples import ADD, PARENTHESES, counting, look_up, runner, submit

TASK = "Find the largest number in a list of numbers"
SOUND = "def largest(items): return max(items)"
NAIVE = "def biggest(items): return max([0, *items])"


def consolidate(project):
    return consolidation.skills_consolidate(runner=runner(project))


def patterns():
    return dict(Skill.objects.values_list("pk", "pattern"))


@pytest.fixture
def rivals(project):
    """The naive one is used more, but only the sound one passes the tests of both."""
    naive = submit(project, TASK, NAIVE, "assert biggest([1, 3]) == 3").skill
    sound = submit(project, f"{TASK}, quickly", SOUND, "assert largest([-1, -3]) == -1").skill
    for _ in range(3):
        look_up(project, TASK, "assert biggest([1, 3]) == 3")
    return naive.pk, sound.pk


def test_the_pattern_passes_all_the_tests_of_its_group(project, rivals):
    naive, sound = rivals
    apart = submit(project, *PARENTHESES).skill.pk
    assert consolidate(project).groups == 2
    assert patterns() == {naive: sound, sound: sound, apart: None}
    assert look_up(project, "Find the largest number in a list").solution == SOUND


def test_of_solutions_that_all_pass_the_most_stable_is_promoted(project):
    steady = submit(project, *ADD).skill.pk
    for _ in range(2):
        look_up(project, ADD.task, ADD.tests)
    other = submit(project, ADD.task, "def add(*terms): return sum(terms)", ADD.tests).skill.pk
    consolidate(project)
    assert patterns() == {steady: steady, other: steady}
    assert look_up(project, ADD.task).skill_id == steady


def test_tasks_that_read_alike_but_need_different_answers_share_no_pattern(project):
    ids = [submit(project, *counting(sign)).skill.pk for sign in "<(" for _ in range(2)]
    assert consolidate(project).groups == 1
    assert patterns() == {pk: pk for pk in ids}


def test_running_it_twice_changes_nothing(project, rivals):
    def everything():
        return [
            list(model.objects.order_by("pk").values()) for model in (Skill, Run, Consolidation)
        ]

    assert consolidate(project).changed == 2
    before = everything()
    assert consolidate(project).changed == 0
    assert everything() == before


def test_success_counts_half_after_a_month(project):
    old = submit(project, *ADD).skill
    Trace.objects.update(created_at=F("created_at") - timedelta(days=30))
    new = submit(project, *PARENTHESES).skill
    consolidate(project)
    assert dict(Skill.objects.values_list("pk", "weight")) == {old.pk: 0.3333, new.pk: 0.5}


@pytest.mark.slow
def test_a_skill_that_fails_its_own_task_loses_rank(project):
    sound = submit(project, TASK, SOUND, "assert largest([1]) == 1").skill
    submit(project, TASK, NAIVE, "assert biggest([1]) == 1")
    assert look_up(project, TASK).solution == NAIVE
    look_up(project, TASK, "assert largest([-1]) == -1")
    consolidate(project)
    assert Skill.objects.get(solution=NAIVE).weight < sound.weight
    assert look_up(project, TASK).solution == SOUND


def test_a_retired_pattern_gives_way(project, rivals):
    naive, sound = rivals
    consolidate(project)
    assert not consolidation.is_due(project)
    library.skill_retire(skill=Skill.objects.get(pk=sound), actor="ada", reason="")
    tasks.consolidate_project(project.pk)
    assert patterns() == {naive: naive, sound: None}


def test_an_empty_project_has_nothing_to_consolidate(project):
    assert consolidate(project) == consolidation.Summary(0, 0, 0, 0, 0)
