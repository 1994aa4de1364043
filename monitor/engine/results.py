"""How a call turned out, read from its output."""

import re

from msgspec import Struct
from msgspec.structs import replace

from monitor.engine import verdicts, volatile
from monitor.engine.actions import Action, Kind
from monitor.engine.events import ToolCall
from monitor.engine.sieve import Sieve
from monitor.engine.text import fingerprint, one_line, without_colour, without_own_text

_TAIL = 1500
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
_NAMED_ERROR = re.compile(
    r"(?=[EefF])(?:(?:Error|Exception|\berror|ERROR|\bfatal)(?:\[\w+\])?:|^FAILED \S)"
)
_ERROR_LINE = re.compile(
    r"\b(?:errors?|exception|fatal|fail(?:ed|ure)?|denied|refused|not found|no such|cannot|can't"
    r"|could not|unable|invalid|timed out|timeout|panic|unknown|not permitted|no module"
    r"|mismatch)\b",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"\W*(?:(?:command )?exit(?:ed with)? (?:code|status)\W+\d+|FAILED \(.*|failures?|errors?"
    r"|make.*Error \d+|npm (?:ERR!|error) A complete log.*|note: .*|collect2: .*"
    # What hosts wrap around a command's output.
    r"|\w+: \((?:none|empty|root)\)|output|(?:command|directory|wall time|chunk id): .*"
    r"|process (?:exited with code|group pgid).*|original token count: \d+)\W*",
    re.IGNORECASE,
)
_DIAGNOSTIC = re.compile(r"^\S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+: error)", re.MULTILINE)
_UNFINISHED = re.compile(
    r"\b(?:pending|in[_ ]progress|queued|still running)\b|\w{3}ing\b.{0,60}\belapsed\b",
    re.IGNORECASE,
)
_ALARM = re.compile(
    r"^(?:\[?(?:ERROR|FATAL)\b|(?:[Ee]rror|[Ff]atal|panic)[:\[]|npm (?:ERR!|error)|make: \*\*\*"
    r"|FAIL\b|(?i:(?:build|compilation|deploy(?:ment)?|migration) fail)|Segmentation fault).*",
    re.MULTILINE,
)
_PASSED = re.compile(r"(?<![\w.])(\d{1,6}) (?:tests? )?(?:passed|passing)\b")
# What a count of failures, a crash and unfinished work each need at the least.
_hinted = Sieve(
    verdicts.COUNT_HINT,
    "Traceback|: command not found|: No such file|npm ERR|Error: |Exit code|: (?:error|fatal): "
    "|: Permission denied|exited with code",
    "(?i)pending|in[_ ]progress|queued|still running|elapsed",
    f"(?m){_ALARM.pattern}",
    verdicts.EXIT_HINT,
)
_COUNTS, _CRASHES, _GOES_ON, _ALARMS, _EXITS = range(5)
_WORD = re.compile(r"[\w./@~-]+")


class Result(Struct, frozen=True):
    identity: int
    failed: bool
    error: str  # The line that best names the failure.
    error_identity: int  # The same for one error met with different arguments; 0 for none.
    failures: int | None  # As counted by a test runner, linter or compiler.
    passed: int
    diagnostics: int = 0  # Lines that point into a file, from a tool that prints no total.
    unfinished: bool = False  # It says that what it looked at is still going on.
    alarm: str = ""  # The error on which the output ends, though the call reported success.
    noise: str = ""  # An error that it printed on its way, and got past.
    hidden: bool = False  # It failed, though the call reported success.


def assess(call: ToolCall, action: Action) -> Result:
    output = without_colour(without_own_text(call.output)).strip()
    stable = volatile.mask(output)
    if _lists_processes(action) or action.text.endswith("$!"):
        stable = volatile.mask_digits(stable)

    # A file that is merely being read may well mention errors.
    ran = action.kind in (Kind.RUN, Kind.WAIT)
    tail = output[-_TAIL:]
    hinted = _hinted(output) if ran else ()
    ok = verdicts.exited_well(output) if call.ok is None and _EXITS in hinted else call.ok
    counted = _COUNTS in hinted
    failures = verdicts.count_failures(output, tail, reported=ok is False) if counted else None
    unfinished = _GOES_ON in hinted and len(output) < _TAIL and bool(_UNFINISHED.search(output))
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
    diagnostics = len(_DIAGNOSTIC.findall(output)) if ran else 0
    error, error_identity = _name_error(tail, replace(action, text="") if diagnostics else action)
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
        if _ALARM.match(line) or (crashed and _NAMED_ERROR.search(line)):
            return one_line(line)
    return ""


def _noise(tail: str) -> str:
    return next((one_line(x) for x in reversed(tail.splitlines()) if _NAMED_ERROR.search(x)), "")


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
    return "Traceback (most recent" in tail and bool(_NAMED_ERROR.search(last_line))


def _name_error(tail: str, action: Action) -> tuple[str, int]:
    lines = [*filter(None, map(str.strip, tail.splitlines()))]
    for pattern in (_NAMED_ERROR, _ERROR_LINE):
        for line in filter(pattern.search, reversed(lines)):
            if not (_BOILERPLATE.fullmatch(line) or verdicts.FAILURES.search(line)):
                general = volatile.mask_digits(_without_arguments(volatile.mask(line), action))
                return one_line(line), fingerprint(general)
    if not (lines := [line for line in lines if not _BOILERPLATE.fullmatch(line)]):
        return "", 0  # As from a search with no match.
    # No line names an error, so its numbers may be a job's progress and are kept.
    general = _without_arguments(volatile.mask("\n".join(lines[-3:])), action)
    findings = [line for line in lines if not verdicts.FAILURES.search(line)] or lines
    return one_line(findings[-1]), fingerprint(general)


def _without_arguments(text: str, action: Action) -> str:
    arguments = set(_WORD.findall(action.text)) - {each.program for each in action.commands}
    names = {argument.rpartition("/")[2] for argument in arguments} - {""}

    def hide(match: re.Match[str]) -> str:
        word = match[0].rstrip(".")
        return "_" if word in arguments or word.rpartition("/")[2] in names else word

    return _WORD.sub(hide, text)
