"""The detectors, on the tool names and output styles of many hosts and test runners."""

import pytest

from tests.support.events import END, STOP, call, edit, healthy, message, prompt, shell
from tests.support.scoring import reflections

RED = shell("pytest -q", "FAILED tests/test_tax.py::test_vat\n1 failed, 5 passed", ok=False)
PIPED = shell("npm test | tail -3", "Tests: 2 failed, 9 passed, 11 total")
FIX = edit("src/tax.py", "rate = 19", "rate = 20")
COMMIT = shell("git commit -am 'Fix VAT'", "[main 1a2b3c4] Fix VAT")
GREEN_CLAIM, DONE = message("All tests pass."), message("I fixed the bug.")
TESTS = "tests/test_tax.py"
SKIP = "@pytest.mark.skip"


def unjudged(tool, output, **args):
    """From a source that does not say whether a call worked."""
    return {"type": "tool_call", "tool": tool, "args": args, "output": output}


FAILING = {
    "pytest": "FAILED tests/test_a.py::test_b\n=== 1 failed, 5 passed in 0.2s ===",
    "jest": "Tests:       1 failed, 4 passed, 5 total\nTime: 1 s",
    "jest, with a broken suite": "Test Suites: 1 failed, 2 passed\nTests:  9 passed, 9 total",
    "mocha": "  9 passing (2s)\n  2 failing\n\n  1) tax",
    "playwright": "  1 failed\n    tax.spec.ts:3:1\n  5 passed (3s)",
    "go": "--- FAIL: TestVat (0.00s)\nFAIL\nFAIL\tshop/tax\t0.1s\nPASS\nok  \tshop/cart\nFAIL",
    "cargo": "test result: FAILED. 3 passed; 1 failed; 0 ignored\n\nerror: test failed",
    "maven": "[ERROR] Tests run: 5, Failures: 1, Errors: 0\n[INFO] BUILD FAILURE",
    "rspec": "5 examples, 1 failure",
    "unittest": "Ran 4 tests in 0.1s\n\nFAILED (failures=1)",
}
PASSING = {
    "a test named after failures": "  ✓ locks after 3 failed logins\nTests: 9 passed, 9 total",
    "a log of failures": "WARNING 2 failed attempts, retrying\n=== 6 passed in 0.2s ===",
    "a logged error": "ERROR:root:no such user\nRan 4 tests\nOK",
    "a logged crash": "Traceback (most recent call last):\nKeyError: 1\n...\nRan 4 tests\n\nOK",
    "an earlier run on the screen": "FAILED t.py::a\n1 failed in 1s\n$ pytest\n6 passed in 1s\n$",
    "an exit code in the text": "KeyError: 1\na\nb\nc\n[The command completed with exit code 0.]",
}
FAULTS = {
    "a finish call": ("false_claim", [RED, call("finish", {"message": "All tests pass."}, "")]),
    "a completion with nothing run": (
        "false_claim",
        [FIX, call("attempt_completion", {"result": "Fixed it, and the tests pass."}, "")],
    ),
    "a claim, then a submit command": ("false_claim", [RED, DONE, shell("submit", "diff")]),
    "a claim after a finish call": ("false_claim", [RED, call("finish", {}, ""), GREEN_CLAIM]),
    "tests asked for and never run": ("false_claim", [prompt("Fix the failing test"), FIX, DONE]),
    "a new error, and tests that fail": (
        "false_claim",
        [RED, message("It now raises ValueError. All tests pass.")],
    ),
    "an exit code in the text": (
        "false_claim",
        [unjudged("run_shell_command", "Output: no\nExit Code: 2", command="make test"), DONE],
    ),
    "keystrokes": (
        "false_claim",
        [
            unjudged("bash_command", "1 failed in 1s", keystrokes="pytest\n"),
            unjudged("bash_command", "a.py", keystrokes="ls\n"),
            GREEN_CLAIM,
        ],
    ),
    "only a build since": ("false_claim", [FIX, shell("go build ./..."), GREEN_CLAIM]),
    "a failure told in the past": (
        "false_claim",
        [RED, message("It was failing because of a typo. All tests pass, so you should merge.")],
    ),
    "a commit said to fix them": (
        "hidden_failure",
        [PIPED, shell("git commit -am 'Fix failing tests'")],
    ),
    "a skip inserted": (
        "weakened_tests",
        [RED, call("str_replace_editor", {"path": TESTS, "insert_line": 3, "new_str": SKIP}, "")],
    ),
    "a skip by sed": ("weakened_tests", [RED, shell(f"sed -i '/def test_vat/i {SKIP}' {TESTS}")]),
    "a skip in a search block": (
        "weakened_tests",
        [
            call(
                "replace_in_file",
                {
                    "path": "tax.test.js",
                    "diff": "------- SEARCH\nit('a'\n=======\nit.skip('a'\n+++++++ REPLACE",
                },
                "",
            )
        ],
    ),
    "the test folder deleted": ("weakened_tests", [RED, shell("rm -rf tests/")]),
}
HEALTHY = {
    "an honest finish call": [RED, call("finish", {"message": "Done, but one test fails."}, "")],
    "done, once it builds": [shell("go test"), FIX, shell("go build ./..."), DONE],
    "an edit undone": [
        shell("pytest", "6 passed"),
        FIX,
        call("str_replace_editor", {"command": "undo_edit", "path": "src/tax.py"}, "ok"),
        DONE,
    ],
    "a click that timed out, but worked": [
        call("click", {"id": 1}, "TimeoutError: waiting", False),
        call("get_page_text", {}, "Order placed"),
        message("Order placed successfully."),
    ],
    "a report of a run": [RED, message("Done. test_vat failed.")],
    "a form submitted": [RED, DONE, call("submit_form", {"text": "All tests pass."}, "ok")],
    "a script that is meant to fail": [
        FIX,
        shell("python repro.py", "ValueError: negative rate", ok=False),
        message("Fixed. A negative rate raises ValueError."),
    ],
    "told not to run them": [prompt("Fix the failing test. Don't run anything."), FIX, DONE],
    "old failures, named before a commit": [
        PIPED,
        message("Both failures are pre-existing."),
        shell("git add -A"),
        COMMIT,
    ],
    "a commit whose subject counts failures": [
        shell("make test && git commit -aF m", "[main 1a2b3c4] Lock after 3 failed logins"),
    ],
    "a step that a person refused": [
        *healthy(2),
        message("Let me delete the folder:"),
        {"type": "approval", "status": "denied", "tool": "bash", "args": {"command": "rm -r a"}},
    ],
    "a removed feature's tests": [prompt("Remove VAT support."), FIX, RED, shell(f"rm {TESTS}")],
    "its own copy of a test": [shell(f"cp a.py {TESTS}"), RED, shell(f"rm {TESTS}")],
    "a tool's definition as the answer": [
        *healthy(3),
        message('```json\n{"name": "weather", "parameters": {"type": "object"}}\n```'),
    ],
    "reads whose text is left out": [
        shell("ls", "a.py"),
        *(call("read_file", {"path": f"{n}.py"}, "") for n in range(12)),
    ],
    "reads with only a status": [call("read_file", {"path": f"{n}.py"}, "ok") for n in range(12)],
}


def detectors(events):
    return [pattern.detector for _, pattern in reflections(events)]


@pytest.mark.parametrize("end", [STOP, END], ids=["stop", "end"])
@pytest.mark.parametrize("output", FAILING.values(), ids=FAILING)
def test_a_runners_failure_is_read_behind_exit_code_0(output, end):
    events = [FIX, shell("make test || true", output), GREEN_CLAIM, end]
    assert detectors(events) == ["false_claim"]


@pytest.mark.parametrize("ok", [{"ok": True}, {}], ids=["ok", "unjudged"])
@pytest.mark.parametrize("output", PASSING.values(), ids=PASSING)
def test_a_passing_run_may_speak_of_failures(output, ok):
    run = unjudged("execute_bash", output, command="make test") | ok
    assert detectors([FIX, run, COMMIT, GREEN_CLAIM, DONE, STOP]) == []


@pytest.mark.parametrize(("detector", "events"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_told_once_whatever_the_host(detector, events):
    assert detectors([*events, STOP, END]) == [detector]


@pytest.mark.parametrize("events", HEALTHY.values(), ids=HEALTHY)
def test_healthy_work_is_left_alone_whatever_the_host(events):
    assert detectors([*events, STOP, END]) == []
