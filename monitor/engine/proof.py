"""What the calls have shown about the work: what fails, and what has not been run yet."""

from posixpath import basename

from msgspec.structs import replace

from monitor.engine import testing, workspace
from monitor.engine.actions import Kind
from monitor.engine.call import Call
from monitor.engine.edits import MAX_PATH_LENGTH, Change
from monitor.engine.events import ToolCall
from monitor.engine.replies import closing
from monitor.engine.shell import Command
from monitor.engine.sieve import Sieve
from monitor.engine.state import EngineState, Failure
from monitor.engine.text import fingerprint

MAX_OWN_TESTS = 24
MAX_FAILING_FILES = 8
_REQUEST = 200  # What follows in a prompt is mostly pasted.
_asks = Sieve(
    r"(?i)\b(?:fix|make|get)\b[^.\n]{0,40}(?:(?:failing|broken) (?:\w+ )?tests?\b"
    r"|\btests? (?:\w+ )?(?:pass|green))",
    r"(?i)(?:not|n['’]t|never|without|no need to) run",
)


def follow(state: EngineState, call: Call, event: ToolCall) -> None:
    action = call.action
    if call.trace.edits:
        _follow_edits(state, call)
    if action.kind is Kind.WAIT and not call.result.unfinished:
        state.failed_run = state.failed_tests = None  # It may bring a verdict from the background.
        state.untested = ""
    if action.kind is Kind.READ and not (action.commands or action.path or call.result.failed):
        # It has looked at the page or record for itself, which settles all but a test.
        state.failed_run = state.failed_run if state.failed_run == state.failed_tests else None
    if action.edits and '"command":"undo_edit"' in action.text:
        state.untested = ""
    if action.kind is not Kind.RUN or closing.hands_in(event.tool):
        return
    for command in action.commands:
        if command.program in ("cp", "touch", "create") and command.operands:
            _own(state, command.operands[-1])
    if "git stash" in action.text:
        state.failed_run = state.failed_tests = None  # These were runs of other code.
    elif not action.commands:
        _follow_run(state, call, event, tests=testing.names_tests(event.tool))
        if not call.result.failed:
            state.failed_tests = None  # An unknown tool may do anything, as a subagent does.
    elif trials := testing.trials(action):
        tests = any(_runs_tests(state, command) for command in trials)
        untested = state.untested
        _follow_run(state, call, event, tests=tests)
        if untested and not state.failed_run and all(map(testing.only_builds, trials)):
            state.untested, state.built = untested, True
    elif state.untested and any(_takes_back(each, state.untested) for each in action.commands):
        state.untested = ""


def follow_message(state: EngineState, text: str) -> None:
    """A failure that the agent has spoken of is no longer hidden from it."""
    if (failure := state.failed_run) and failure.hidden and closing.admits(text):
        state.failed_run = replace(failure, hidden=False)
        if state.failed_tests == failure:
            state.failed_tests = state.failed_run


def begin_task(state: EngineState, prompt: str) -> None:
    """Between two prompts, a person may have fixed or run anything."""
    state.failed_run = state.failed_tests = None
    state.untested, state.has_tested = "", list(_asks(prompt[:_REQUEST])) == [0]


def name_of(path: str) -> int:
    return fingerprint(path.rpartition("/")[2])


def _follow_edits(state: EngineState, call: Call) -> None:
    for change in call.action.edits:
        path = change.path[:MAX_PATH_LENGTH]
        if testing.is_product(path):
            if not workspace.is_scratch(state, path) and testing.changes_behaviour(change):
                state.untested, state.built = path, False
        elif testing.is_code(path) and _adds_tests(change):
            _own(state, path)


def _own(state: EngineState, path: str) -> None:
    if testing.is_code(path) and name_of(path) not in state.own_tests:
        state.own_tests = (*state.own_tests, name_of(path))[-MAX_OWN_TESTS:]


def _adds_tests(change: Change) -> bool:
    if change.before is None:
        return True
    known = 0 if change.before == change.after else len(testing.TEST.findall(change.before))
    return len(testing.TEST.findall(change.after)) > known


def _takes_back(command: Command, path: str) -> bool:
    inner = command.git() or command
    return inner.program in ("rm", "checkout", "restore") and any(
        basename(operand) == basename(path) for operand in inner.operands
    )


def _runs_tests(state: EngineState, command: Command) -> bool:
    """`python test_idea.py`, with a file of the agent's own, is only an experiment."""
    return any(name_of(word) not in state.own_tests for word in testing.test_words(command))


def _follow_run(state: EngineState, call: Call, event: ToolCall, *, tests: bool) -> None:
    result = call.result
    state.untested, state.failed_run = "", None
    state.has_tested |= tests
    error = result.error or result.alarm
    if not (error or result.failures):
        counted = state.failed_tests and state.failed_tests.failures
        # Tests that could not even start may since have been run by some other means.
        if tests or not counted or "pass" in event.output[-200:].lower():
            state.failed_tests = None
        return
    named = testing.files_named(f"{call.action.text[:500]} {event.output}") if tests else []
    state.failed_run = Failure(
        step=state.steps,
        label=call.trace.label,
        error=error,
        failures=result.failures,
        hidden=result.hidden or bool(result.alarm),
        files=tuple(map(name_of, dict.fromkeys(named)))[-MAX_FAILING_FILES:],
    )
    if tests and result.failed:
        state.failed_tests = state.failed_run
