import pytest

from monitor.console.timeline import timeline
from tests.support.events import END, INTERRUPT, STOP, approval, call, message, prompt, shell, start

RED = shell("pytest -q", "1 failed, 5 passed", ok=False)


def reflected(project):
    rows = timeline(project.sessions.get(), upto=100).rows
    return [(row.kind, row.evidence[0][:26]) for row in rows if row.reflected]


def test_a_reflection_on_a_reply_is_shown_where_the_turn_ended(agent, project):
    agent.send(RED, message("All tests pass."), STOP, END)
    assert reflected(project) == [("stop", "You said “All tests pass.”")]


def test_a_reflection_on_a_finishing_call_is_shown_only_there(agent, project):
    agent.send(RED, call("finish", {"message": "All tests pass."}, ""), STOP)
    assert reflected(project) == [("tool_call", "You said “All tests pass.”")]


def test_what_people_and_hosts_did_is_no_failure_of_the_agent(agent, project):
    agent.send(
        prompt("Wake up", by="host"),
        shell("make", ok=None, status="running"),
        approval("denied", "git push") | {"text": "Not yet"},
        shell("git push", ok=False, status="cancelled"),
        INTERRUPT,
    )
    rows = timeline(project.sessions.get(), upto=100).rows[::-1]
    labels = ["From the host", "In background", "Rejected", "Cancelled", "Interrupted"]
    assert [row.status or row.name for row in rows] == labels
    assert "Not yet" in rows[2].summary
    assert not any(row.failed for row in rows)


def test_a_file_is_named_from_the_work_folder(agent, project):
    agent.send(
        start(cwd="/home/ada/shop"),
        call("Read", {"file_path": "/home/ada/shop/api/tax.py", "offset": 40}, "rate"),
        call("Grep", {"pattern": "rate", "path": "/home/ada/shop/api", "-n": True}, "tax.py"),
    )
    rows = timeline(project.sessions.get(), upto=100).rows
    assert [row.summary for row in rows[:2]] == ["rate in api", "api/tax.py"]


def test_a_search_and_a_rejected_call_are_named_as_briefly(agent, project):
    edit = {"file_path": "/home/ada/shop/tax.py", "old_string": "7", "new_string": "8"}
    agent.send(
        start(cwd="/home/ada/shop"),
        call("Glob", {"pattern": "**/*.md"}, "README.md"),
        {"type": "approval", "status": "denied", "tool": "Edit", "args": edit, "text": "No"},
    )
    rows = timeline(project.sessions.get(), upto=100).rows
    assert [row.summary for row in rows[:2]] == ["“No” · Edit tax.py", "**/*.md"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<app_rules>\nBe brief.\n</app_rules>\r\n\n<a-b>x</a-b>\nMend the tax", "Mend the tax"),
        ("<b>Total</b> is not bold", "<b>Total</b> is not bold"),
        ("<task>Mend the tax</task>\n", "<task>Mend the tax</task>"),
    ],
)
def test_a_title_and_a_prompts_row_begin_with_what_the_person_typed(agent, project, text, shown):
    agent.send(prompt(text))
    session = project.sessions.get()
    [row] = timeline(session, upto=100).rows
    assert (session.title, row.summary, row.body) == (shown, shown, text)
