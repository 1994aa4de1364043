from monitor.console.timeline import timeline
from tests.support.events import END, STOP, call, message, shell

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
