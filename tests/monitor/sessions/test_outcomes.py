from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from monitor.models import Verdicts
from monitor.sessions.outcomes import outcome_mark
from tests.support import events as ev
from tests.support.server import cogneti, free_port


@pytest.fixture
def report(api):
    def send(outcome, branch="fix"):
        reply = api.post("/outcomes", {"branch": branch, "outcome": outcome})
        return [each["session"] for each in reply["items"]]

    return send


@pytest.fixture
def work(agent):
    return lambda key, branch="fix": agent.send(ev.start(branch=branch), ev.read("a"), session=key)


def outcomes(project):
    return dict(project.sessions.values_list("key", "outcome"))


def test_a_report_marks_only_the_sessions_of_its_branch_and_project(
    work, report, project, other_project, api_as
):
    work("a")
    work("b", "Fix")
    api_as("agent", other_project).send(ev.start(branch="fix"))
    assert report("success", "refs/heads/fix") == ["a"]
    assert outcomes(project) | outcomes(other_project) == {"a": "success", "b": "", "s1": ""}


def test_a_later_report_judges_only_the_work_done_since(work, report, agent, project):
    work("gave up")
    work("went on")
    report("failure")
    agent.send(ev.END, session="gave up")
    work("went on")
    work("new")
    assert report("success") == ["went on", "new"]
    assert outcomes(project)["gave up"] == "failure"


def test_a_rerun_with_no_new_work_corrects_the_last_report(work, report, project):
    work("first")
    report("failure")
    work("second")
    report("failure")
    report("success")
    assert outcomes(project) == {"first": "failure", "second": "success"}


def test_a_report_on_another_days_commit_is_no_rerun(work, report):
    work("a")
    for marked in (["a"], ["a"], []):
        assert report("failure") == marked
        Verdicts.objects.update(reported_at=F("reported_at") - timedelta(hours=20))


def test_a_report_leaves_the_distant_past_of_a_branch_alone(work, report, project):
    work("old")
    project.sessions.update(last_event_at=timezone.now() - timedelta(days=8))
    work("new")
    assert report("success") == ["new"]


def test_a_branch_that_no_session_worked_on_is_no_error(report):
    assert report("success", "nul\x00") == []


@pytest.mark.parametrize("body", [{"branch": " "}, {"branch": 3}, {"outcome": "won"}])
def test_a_bad_report_is_refused_by_name(body, api, agent):
    agent.send(ev.start())
    response = api.request("POST", "/outcomes", {"branch": "fix", "outcome": "success"} | body)
    assert response.status_code in (400, 422)
    assert next(iter(body)) in response.content.decode()


def test_a_mark_outranks_a_report_which_outranks_the_host(agent, api, project):
    def put(outcome):
        return api.ok("PUT", "/sessions/s1/outcome", {"outcome": outcome})["outcome"]

    def mark(outcome):
        outcome_mark(session=project.sessions.get(), outcome=outcome, actor="ada")

    agent.send(ev.start())
    assert put("failure") == "failure"
    agent.send(ev.END | {"outcome": "success"})
    assert outcomes(project) == {"s1": "failure"}
    mark("success")
    assert put("failure") == "success"
    mark("")
    assert outcomes(project) == {"s1": "failure"}
    assert put(None) == "success"


@pytest.mark.django_db(transaction=True)
def test_the_command_reports_without_a_server(work, project):
    work("a")
    own = {"COGNETI_URL": f"http://127.0.0.1:{free_port()}"}
    done = cogneti("outcome", "--branch", "fix", "failure", "--project", "shop", env=own)
    assert done.stdout == "Reported the failure of 1 session on fix.\n"
    assert outcomes(project) == {"a": "failure"}


@pytest.mark.django_db(transaction=True)
def test_a_ci_job_that_forgets_the_url_is_told_so(project):
    done = cogneti("outcome", "--branch=fix", "success", "--token=cgn_elsewhere", check=False)
    assert done.returncode == 1
    assert "--url" in done.stderr


def test_a_ci_job_reports_with_an_operators_token(server, work, project, api, agent):
    work("a")
    command = ("outcome", "--branch", "fix", "success")
    refused = cogneti(*command, "--url", server.url, "--token", agent.token, check=False)
    assert refused.returncode == 1
    assert "role operator" in refused.stderr
    job = {"COGNETI_URL": server.url, "COGNETI_TOKEN": api.token}
    refused = cogneti(*command, "--project", "other", env=job, check=False)
    assert "the token is of the project 'shop'" in refused.stderr
    cogneti(*command, env=job)
    assert outcomes(project) == {"a": "success"}


def test_the_command_says_in_one_line_that_a_server_is_down():
    url = f"http://127.0.0.1:{free_port()}"
    done = cogneti("outcome", "--branch=b", "success", "--url", url, "--token=t", check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"cogneti: {url} does not answer")
    assert done.stderr.count("\n") == 1
