import json

import pytest

from memory.skills.attempts import Attempt
from memory.skills.models import Failure, Run, Skill, Trace
from memory.skills.solving.endpoint import Endpoint, code_in
from memory.skills.solving.solver import task_solve
from monitor.lib.errors import CognetiError
from tests.memory.skills.examples import (
    ADD,
    PARENTHESES,
    REWORDED,
    WRONG_ADD,
    Coder,
    Example,
    counting,
    fenced,
    require_sandbox,
    runner,
    submit,
)
from tests.support.server import cogneti, free_port


def solve(project, url, example=ADD):
    return task_solve(
        attempt=Attempt.of(project, task=example.task, tests=example.tests),
        runner=runner(project),
        endpoint=Endpoint(url, "coder"),
        tries=3,
        tell=print,
    )


@pytest.fixture
def tests_file(tmp_path):
    path = tmp_path / "tests.py"
    path.write_text(PARENTHESES.tests, encoding="utf-8-sig", newline="\r\n")
    return path


def test_valid_parentheses_takes_one_call_and_then_none_with_no_server(fresh_home, tests_file):
    require_sandbox()
    with Coder(fenced(PARENTHESES.solution)) as model:
        options = ["--tests", tests_file, "--endpoint", f"{model.url}/v1"]
        first = cogneti("solve", PARENTHESES.task, *options, env=fresh_home)
        again, reworded = (
            json.loads(cogneti("solve", task, *options, "--json", env=fresh_home).stdout)
            for task in (PARENTHESES.task, REWORDED)
        )
    assert first.stdout == f"{PARENTHESES.solution}\n"
    assert " ms, with 1 model call." in first.stderr
    assert [request.body["model"] for request in model.requests] == ["qwen2.5-coder:7b"]
    assert (again["source"], again["model_calls"]) == ("exact", 0)
    assert (reworded["source"], reworded["model_calls"]) == ("similar", 0)


def test_with_no_sandbox_it_says_why_before_it_asks_the_model(fresh_home, tests_file, tmp_path):
    with Coder(fenced(PARENTHESES.solution)) as model:
        env = fresh_home | {"COGNETI_BUBBLEWRAP": str(tmp_path / "absent")}
        options = ["--tests", tests_file, "--endpoint", model.url]
        done = cogneti("solve", PARENTHESES.task, *options, env=env, check=False)
    assert (done.returncode, done.stdout, model.requests) == (1, "", [])
    assert done.stderr.startswith("cogneti: No sandbox can run here")


@pytest.mark.slow
def test_a_retry_is_shown_the_failure_and_the_path_is_kept(project):
    with Coder(fenced(WRONG_ADD), fenced(ADD.solution)) as model:
        assert solve(project, model.url).model_calls == 2
    assert [request.contains("returned -1") for request in model.requests] == [False, True]
    assert "Try 1 by coder failed: test_failed" in Skill.objects.get(model="coder").path[1]


@pytest.mark.slow
def test_the_first_prompt_holds_related_skills_and_what_to_avoid(project):
    related, asked, wrong = counting("<"), counting("("), "def count(line): return 99"
    submit(project, *related)
    submit(project, related.task, wrong, related.tests)
    with Coder(fenced("def count(line): return 0"), fenced(asked.solution)) as model:
        solve(project, model.url, asked)
    assert model.requests[0].contains(related.solution)
    assert model.requests[0].contains(wrong)
    assert related.solution in Failure.objects.get(model="coder", fragments=2).context


@pytest.mark.slow
def test_a_skill_that_passes_one_weak_test_by_chance_does_not_replace_the_model(project):
    submit(project, *ADD)
    times = Example("Multiply two numbers.", "def mul(a, b): return a * b", "assert mul(2, 2) == 4")
    with Coder(fenced(times.solution)) as model:
        assert solve(project, model.url, times).solution == times.solution


@pytest.mark.slow
def test_tries_are_bounded_and_the_same_wrong_answer_is_run_once(project):
    with Coder(*[fenced(WRONG_ADD)] * 9) as model, pytest.raises(CognetiError, match="3 model"):
        solve(project, model.url)
    assert (len(model.requests), Run.objects.count(), Failure.objects.get().count) == (3, 1, 3)


def test_tests_that_check_nothing_end_the_tries(project):
    with Coder(fenced(ADD.solution)) as model, pytest.raises(CognetiError, match="check nothing"):
        solve(project, model.url, ADD._replace(tests="assert True"))
    assert len(model.requests) == 1


def test_an_endpoint_that_is_down_is_named(project):
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(CognetiError, match=f"{url} cannot be reached"):
        solve(project, url)
    assert Trace.objects.get(outcome="error").model == "coder"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "reply", "named"),
    [
        (200, "<html>Welcome</html>", "not answer with a chat completion"),
        (200, '{"choices": []}', "not answer with a chat completion"),
        (200, '{"choices": [{"message": {"content": "I like turtles."}}]}', "no Python code"),
        (404, '{"error": {"message": "model not found"}}', "404.*model not found"),
    ],
)
def test_nonsense_from_the_endpoint_is_named(project, status, reply, named):
    class Confused(Coder):
        def respond(self, path, body):
            return status, "application/json", reply

    with Confused() as model, pytest.raises(CognetiError, match=named):
        solve(project, model.url)
    assert not Skill.objects.exists()


@pytest.mark.parametrize(
    "reply",
    [
        ADD.solution,
        f"```\n{ADD.solution}",
        f"{fenced(ADD.solution)}Use it so:\n{fenced('total_of_both = add(1, 2)  # gives three')}",
    ],
)
def test_the_code_is_found_in_a_reply(reply):
    assert code_in(reply) == ADD.solution


def test_a_reply_comes_without_the_models_thinking():
    with Coder("<think>A first\r\ndraft</think>One\r\nanswer") as model:
        assert Endpoint(model.url, "coder").complete("Add.") == "One\nanswer"
