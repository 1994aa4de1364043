"""How a call turned out, read from its output."""

import re

from msgspec import Struct

from monitor.engine import causes, verdicts, volatile
from monitor.engine.actions import Action, ActionKind
from monitor.engine.events import ToolCall
from monitor.engine.pattern_set import PatternSet
from monitor.engine.text import fingerprint, one_line, without_colour, without_own_text

_TAIL = 1500
_UNSEEN_IMAGE = "[image]"
# These print little but pids, clocks and load figures.
_PROCESS_LISTERS = frozenset({"ps", "pgrep", "pidof", "top", "lsof", "date", "uptime", "jobs"})
_FILTERS = frozenset({"cd", "grep", "head", "tail", "awk", "sort", "sleep"})
_TOOL_ERROR = re.compile(
    r"[^\w✓✔]{0,3}(?:tool_use_error|error\b(?!-)|failed to\b|fatal:"
    r"|status(?:_?code)?\W{1,4}[45]\d\d\b)",
    re.IGNORECASE,
)
_CRASH = re.compile(
    r"^Traceback \(most recent|: command not found$|: No such file or directory$|^npm ERR!"
    r"|^\w*Error: |^Exit code:? [1-9]|^[\w-]+: (?:error|fatal): |: Permission denied$"
    r"|exited with code [1-9]",
    re.MULTILINE,
)
_UNFINISHED = re.compile(
    r"\b(?:pending|in[_ ]progress|queued|(?:still|process) running)\b|\w{3}ing\b.{0,60}\belapsed\b",
    re.IGNORECASE,
)
_ALARM = re.compile(
    r"^(?:\[?(?:ERROR|FATAL)\b|(?:[Ee]rror|[Ff]atal|panic)[:\[]|npm (?:ERR!|error)|make: \*\*\*"
    r"|FAIL\b|(?i:(?:build|compilation|deploy(?:ment)?|migration) fail)|Segmentation fault).*",
    re.MULTILINE,
)
_PASSED = re.compile(r"(?<![\w.])(\d{1,6}) (?:tests? )?(?:passed|passing)\b")
# What a count of failures, a crash and unfinished work each need at the least.
_hinted = PatternSet(
    verdicts.COUNT_HINT,
    "Traceback|: command not found|: No such file|npm ERR|Error: |Exit code|: (?:error|fatal): "
    "|: Permission denied|exited with code",
    "(?i)pending|in[_ ]progress|queued|(?:still|process) running|elapsed",
    f"(?m){_ALARM.pattern}",
    verdicts.EXIT_HINT,
)
_COUNTS, _CRASHES, _GOES_ON, _ALARMS, _EXITS = range(5)


class Result(Struct, frozen=True):
    identity: int
    failed: bool
    error: str  # The line that best names the failure.
    error_identity: int  # The same for one cause met with other arguments; 0 if none is given.
    failures: int | None  # As counted by a test runner, linter or compiler.
    passed: int
    diagnostics: int = 0  # Lines that point into a file, from a tool that prints no total.
    unfinished: bool = False  # It says that what it looked at is still going on.
    alarm: str = ""  # The error on which the output ends, though the call reported success.
    noise: str = ""  # An error that it printed on its way, and got past.
    hidden: bool = False  # It failed, though the call reported success.


def assess(call: ToolCall, action: Action, salt: int = 0) -> Result:
    """`salt` tells apart results that cannot be compared, such as pictures with no hash."""
    output = without_colour(call.output).strip()
    stable = volatile.mask(without_own_text(output).strip())
    if _UNSEEN_IMAGE in output:
        stable += str(salt)
    if _lists_processes(action) or action.text.endswith("$!"):
        stable = volatile.mask_digits(stable)

    # A file that is merely being read may well mention errors.
    ran = action.kind in (ActionKind.RUN, ActionKind.WAIT)
    tail = output[-_TAIL:]
    hinted = _hinted(output) if ran else ()
    ok = verdicts.exited_well(output) if call.ok is None and _EXITS in hinted else call.ok
    counted = _COUNTS in hinted
    failures = verdicts.count_failures(output, tail, reported=ok is False) if counted else None
    unfinished = _GOES_ON in hinted and len(output) < _TAIL and bool(_UNFINISHED.search(output))
    unfinished |= call.is_running
    crashes = _CRASHES in hinted
    if ok is None:
        erred = _TOOL_ERROR.match(output) or (crashes and _CRASH.search(tail))
        failed = bool(failures or (erred and not any(map(verdicts.all_passed, _last_lines(tail)))))
    else:
        failed = not ok or bool(failures) or (crashes and _ends_in_traceback(tail))
    if not failed:
        alarm = _alarm(tail) if crashes or _ALARMS in hinted else ""
        noise = _noise(tail) if crashes and not alarm else ""
        return Result(fingerprint(stable), False, "", 0, failures, 0, 0, unfinished, alarm, noise)

    # Findings in one file and in the next are not one error, however alike they read.
    diagnostics = len(causes.DIAGNOSTIC.findall(output)) if ran else 0
    error, error_identity = causes.name_error(output, action, "" if diagnostics else action.text)
    passed = int(counts[-1]) if ran and "pass" in tail and (counts := _PASSED.findall(tail)) else 0
    return Result(
        fingerprint(stable),
        True,
        error,
        error_identity,
        failures or None,
        passed,
        diagnostics,
        unfinished,
        hidden=ok is True,
    )


def _last_lines(tail: str) -> list[str]:
    return tail.rsplit("\n", 3)[:-4:-1]


def _alarm(tail: str) -> str:
    crashed = "Traceback (most recent" in tail
    for line in _last_lines(tail):
        if verdicts.all_passed(line):
            break
        if _ALARM.match(line) or (crashed and causes.NAMED_ERROR.search(line)):
            return one_line(line)
    return ""


def _noise(tail: str) -> str:
    return next(
        (one_line(x) for x in reversed(tail.splitlines()) if causes.NAMED_ERROR.search(x)), ""
    )


def _lists_processes(action: Action) -> bool:
    lists = False
    for command in action.commands:
        if command.program in _PROCESS_LISTERS:
            lists = True
        elif command.program not in _FILTERS:
            return False
    return lists


def _ends_in_traceback(tail: str) -> bool:
    """A pipe hides a program's exit status."""
    last_line = tail.rpartition("\n")[2]
    return "Traceback (most recent" in tail and bool(causes.NAMED_ERROR.search(last_line))
