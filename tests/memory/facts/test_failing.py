import pytest

from monitor.engine.coverage import failing_cases
from tests.support.events import edit, shell, start

OUTPUT = "--- FAIL: TestTax (0.01s)\nFAIL\nFAIL\tshop/tax\t0.2s"
RUN = shell("go test ./...", OUTPUT, ok=False)
EDIT = edit("tax.go", "1", "2")


def on(commit="abc123", cwd="/shop", **more):
    return start(commit=commit, cwd=cwd, **more)


def test_a_failure_from_before_any_edit_is_told_once(agent):
    plan = edit("/home/ann/.claude/plans/tax.md", "", "Plan")
    agent.send(on(), plan, shell("git checkout -b tax"), RUN, session="first")
    own = shell("go test ./... | tail", f"--- FAIL: TestNew (0.00s)\n{OUTPUT}")
    [notice] = agent.told(on(), EDIT, own)
    assert "- “TestTax”, in 1 other session\n" in notice
    assert "TestNew" not in notice
    assert agent.told(edit("tax.go", "2", "3"), RUN) == []


@pytest.mark.parametrize(
    "sessions",
    [
        {"edited": [on(), EDIT, RUN]},
        {"edited in the call": [on(), shell("sed -i s/1/2/ tax.go; go test", OUTPUT, False)]},
        {"pulled": [on(), shell("git pull"), RUN]},
        {"on another commit": [on("def456"), RUN]},
        {"moved on since": [on("def456"), RUN, on()]},
        {"read a log": [on(), shell("gh run view --log-failed", OUTPUT, False)]},
        {"edited its folder": [on(), EDIT], "first": [on(), RUN]},
        {"subagent": [start(parent="first"), EDIT], "first": [on(), RUN]},
    ],
    ids=lambda sessions: next(iter(sessions)),
)
def test_a_failure_that_may_be_someones_work_is_not_told(agent, sessions):
    for key, events in sessions.items():
        agent.send(*events, session=key)
    assert agent.told(on(cwd="/other"), EDIT, RUN) == []


@pytest.mark.parametrize(
    ("line", "names"),
    [
        (
            "FAILED tests/test_tax.py::test_vat[de] - KeyError: 1",
            ["tests/test_tax.py::test_vat[de]"],
        ),
        ("    --- FAIL: TestTax/in_France (0.00s)", ["TestTax/in_France"]),
        ("(fail) tax > rounds up [0.31ms]", ["tax > rounds up"]),
        (" FAIL  tax.test.ts > rounds up", ["tax.test.ts > rounds up"]),
        ("  ✕ rounds up (12 ms)", ["rounds up"]),
        ("test tax::rounds ... FAILED", ["tax::rounds"]),
        ("FAIL tax.test.ts\nFAILED (failures=1)", []),
    ],
)
def test_a_test_has_one_name_in_every_run(line, names):
    assert failing_cases(line) == names
