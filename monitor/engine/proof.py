"""What the calls have shown about the work: what fails, and what has not been run yet."""

import re
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from monitor.engine import coverage, testing
from monitor.engine.actions import ActionKind, only_reads
from monitor.engine.call import Call
from monitor.engine.edits import MAX_PATH_LENGTH, Change
from monitor.engine.replies import closing
from monitor.engine.request import Request
from monitor.engine.shell import Command
from monitor.engine.text import fingerprint
from monitor.engine.workspace import Workspace

MAX_OWN_TESTS = 24
MAX_FAILING_FILES = 8
MAX_PASSES = 4
_NEVER = 1 << 48  # No reversal cancels this.
_OPENING = 200  # What follows in a prompt is mostly pasted.
_FIX_TESTS = re.compile(
    r"\b(?:fix|make|get)\b.{0,40}(?:(?:failing|broken) (?:\w+ )?tests?\b"
    r"|\btests? (?:\w+ )?(?:pass|green))"
)
_EXCERPTING = frozenset({"head", "tail", "grep", "rg"})


class Failure(Struct, frozen=True, array_like=True):
    """A run that went wrong, and that nothing has made good since."""

    step: int
    label: str
    error: str
    failures: int | None
    hidden: bool  # The call reported success.
    files: tuple[int, ...]  # The test files that it named.
    tests: tuple[str, ...]  # The failing tests that it named.
    is_explained: bool = False  # The agent has said that its work did not cause it.
    is_partly_rerun: bool = False  # Others that it named have since passed.


class EmptyRun(Struct, frozen=True, array_like=True):
    """A run of tests that has shown nothing."""

    step: int
    label: str
    is_running: bool  # Otherwise it selected no test, or skipped them all.


class Proof(Struct, omit_defaults=True):
    failed_run: Failure | None = None
    failed_tests: Failure | None = None
    empty_run: EmptyRun | None = None
    untested: str = ""  # The last file of code edited since anything ran.
    checked: bool = False  # It has since been built, linted or looked at, though not tested.
    has_edited: bool = False  # Code, in this task.
    has_tested: bool = False
    passes: tuple[int, ...] = ()  # How many tests passed, in the latest good runs of this task.
    # An edit and its reversal cancel out in this, so it is 0 while the code is as it last passed.
    unproven_edits: int = 0
    own_tests: tuple[int, ...] = ()  # Test files that the agent wrote itself.

    @property
    def leaves_doubt(self) -> bool:
        return bool(self.failed_tests or self.failed_run or self.untested or self.empty_run)

    def begin_task(self, request: Request) -> None:
        """Between two prompts, a person may have fixed or run anything."""
        self._settle()
        self.passes, self.has_edited = (), False
        opening = Request(request.text[:_OPENING])
        asks = "test" in opening.text.lower() and _FIX_TESTS.search(opening.asked)
        self.has_tested = bool(asks) and "run" not in opening.declined

    def follow_notice(self) -> None:
        """The host has spoken, perhaps of how a run in the background ended."""
        if self._awaits_tests:
            self._settle()

    def follow_message(self, text: str) -> None:
        """A failure that the agent has spoken of is no longer hidden from it."""
        if (failure := self.failed_tests) and closing.blames_others(text):
            self.failed_tests = replace(failure, is_explained=True, hidden=False)
            self.failed_run = self.failed_tests if self.failed_run == failure else self.failed_run
        if (failure := self.failed_run) and failure.hidden and closing.admits(text):
            self.failed_run = replace(failure, hidden=False)
            if self.failed_tests == failure:
                self.failed_tests = self.failed_run

    def follow_call(self, call: Call, workspace: Workspace) -> None:
        action = call.action
        if call.trace.edits:
            self._follow_edits(call, workspace)
        if call.on_other_code:
            if call.result.failed:
                self.failed_run = self.failed_tests = None  # It failed before the agent's work too.
        elif action.kind is ActionKind.RUN and action.commands:
            self._follow_commands(call)
        elif action.kind is ActionKind.RUN and not closing.hands_in(call.event.tool):
            self._follow_tool(call)
        elif action.kind is ActionKind.WAIT or self._awaits_tests:
            self._follow_look(call)
        elif action.kind is ActionKind.READ and not (action.commands or action.path):
            self._settle_all_but_tests(call)  # It has looked at the page or record for itself.

    @property
    def _awaits_tests(self) -> bool:
        return bool(self.empty_run and self.empty_run.is_running)

    def _settle(self) -> None:
        self.failed_run = self.failed_tests = self.empty_run = None
        self.untested, self.unproven_edits = "", 0

    def _settle_all_but_tests(self, call: Call) -> None:
        if not call.result.failed and self.failed_run != self.failed_tests:
            self.failed_run = None

    def _follow_edits(self, call: Call, workspace: Workspace) -> None:
        untested = self.untested
        for change in call.action.edits:
            path = change.path[:MAX_PATH_LENGTH]
            if testing.is_product(path):
                if not workspace.is_scratch(path) and testing.changes_behaviour(change):
                    self._follow_change(change, path)
            elif testing.is_code(path) and _adds_tests(change):
                self._own(path)
        if '"command":"undo_edit"' in call.action.text:
            self.untested = ""
        elif call.undoes and self.untested:
            self.untested = untested  # A temporary edit has gone again.

    def _follow_change(self, change: Change, path: str) -> None:
        self.untested, self.checked, self.has_edited = path, False, True
        is_reversible = change.before is not None and change.before != change.after
        before = fingerprint(f"{path}{change.before}") if is_reversible else 0
        self.unproven_edits += fingerprint(f"{path}{change.after}") - before
        if self.passes and not self.unproven_edits:
            self._settle()  # As after taking a fix out, to see the test fail, and putting it back.

    def _own(self, path: str) -> None:
        if testing.is_code(path) and name_of(path) not in self.own_tests:
            self.own_tests = (*self.own_tests, name_of(path))[-MAX_OWN_TESTS:]

    def _follow_commands(self, call: Call) -> None:
        commands = call.action.commands
        for command in commands:
            if command.program in ("cp", "touch", "create") and command.operands:
                self._own(command.operands[-1])
        if testing.shows_green_ci(call):
            self._settle()
        elif trials := testing.trials(call.action):
            untested = self.untested
            self._follow_run(call, [each for each in trials if self._runs_tests(each)])
            if untested and not self.failed_run and all(map(testing.only_builds, trials)):
                self.untested, self.checked = untested, True
        elif self.untested and any(_takes_back(each, self.untested) for each in commands):
            self.untested = ""
        elif any(map(testing.lints, commands)):
            self.checked = not call.result.failed

    def _runs_tests(self, command: Command) -> bool:
        """`python test_idea.py`, with a file of the agent's own, is only an experiment."""
        return any(name_of(word) not in self.own_tests for word in testing.test_words(command))

    def _follow_tool(self, call: Call) -> None:
        """Only a tool that runs tests, or is told to, says anything of them."""
        event = call.event
        delegates = '"prompt":' in call.action.text or '"code":' in call.action.text
        if testing.is_test_tool(event.tool):
            self._follow_run(call, [], tests=True)
        elif (
            delegates
            and not call.result.failed
            and "test" in (call.action.text + event.output).lower()
        ):
            self._settle()
        elif not self.failed_tests:
            untested = self.untested
            self._follow_run(call, [])
            self.untested, self.checked = untested, True

    def _follow_look(self, call: Call) -> None:
        """A wait or a read may bring the verdict of a run in the background."""
        if call.result.unfinished:
            return
        if call.result.failures or _tally(call).passed:
            self._follow_run(call, [], tests=True)
        elif call.action.kind is ActionKind.WAIT and (
            self._awaits_tests or testing.trials(call.action)
        ):
            self._settle()
        else:
            self._settle_all_but_tests(call)

    def _follow_run(self, call: Call, runners: list[Command], *, tests: bool = False) -> None:
        result, tally, tests = call.result, _tally(call), tests or bool(runners)
        if (
            tests
            and result.failed
            and not (tally.has_failures or self._blames_tests(call, runners))
        ):
            if tally.passed:
                self._follow_pass(runners, tally.passed)
            tests = False
        self.has_tested |= tests
        if tests and (call.event.is_running or (tally.ran_none and not result.failures)):
            self.empty_run = EmptyRun(call.trace.step, call.trace.label, call.event.is_running)
        elif result.error or result.alarm or result.failures:
            self._follow_failure(call, tests=tests)
        elif tests or tally.passed:
            self._follow_pass(runners, tally.passed)
        elif not call.event.is_running:
            self.untested, self.failed_run = "", None
            # Tests that could not even start may since have been run by some other means.
            counted = self.failed_tests and self.failed_tests.failures
            says_so = "pass" in call.event.output[-200:].lower()
            if not counted or says_so or any(map(testing.runs_all_checks, call.action.commands)):
                self.failed_tests = self.empty_run = None

    def _blames_tests(self, call: Call, runners: list[Command]) -> bool:
        """For a failure that names no failing test. In `test && lint` it may be the linter's."""
        last = [each for each in call.action.commands if not only_reads(each)][-1:]
        is_proven = bool(self.passes) and not self.unproven_edits
        return not is_proven and (not runners or last == runners[-1:])

    def _follow_pass(self, runners: list[Command], passed: int) -> None:
        remaining = self._still_failing(runners, passed)
        self._settle()
        self.failed_tests, self.passes = remaining, (*self.passes, passed)[-MAX_PASSES:]

    def _follow_failure(self, call: Call, *, tests: bool) -> None:
        result, output = call.result, call.event.output
        named = testing.files_named(f"{call.action.text[:500]} {output}") if tests else []
        self.untested, self.checked = "", False
        self.failed_run = Failure(
            step=call.trace.step,
            label=call.trace.label,
            error=result.error or result.alarm,
            failures=result.failures,
            hidden=result.hidden or bool(result.alarm),
            files=tuple(map(name_of, dict.fromkeys(named)))[-MAX_FAILING_FILES:],
            tests=coverage.failing_tests(output) if tests else (),
        )
        if tests and result.failed:
            self.failed_tests, self.empty_run = self.failed_run, None
            self.unproven_edits = self.unproven_edits or _NEVER

    def _still_failing(self, runners: list[Command], passed: int) -> Failure | None:
        """What a good run leaves of the last failure, by not having run it."""
        if not (failure := self.failed_tests):
            return None
        chosen = coverage.selection(runners)
        if all(word in failure.label.lower() for word in (*chosen.files, *chosen.names)):
            return None
        if left := tuple(test for test in failure.tests if coverage.leaves_out(chosen, test)):
            return replace(failure, tests=left, is_partly_rerun=True)
        return failure if not failure.tests and 0 < passed < (failure.failures or 0) else None


def name_of(path: str) -> int:
    return fingerprint(path.rpartition("/")[2])


def _tally(call: Call) -> coverage.Tally:
    is_excerpt = any(command.program in _EXCERPTING for command in call.action.commands)
    return coverage.tally(call.event.output, is_excerpt=is_excerpt)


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
