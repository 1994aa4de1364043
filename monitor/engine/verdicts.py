"""What a test runner, or the host around it, says of how a run went."""

import re

from monitor.engine.pattern_set import PatternSet

# What a count of failures, and a host's note of the exit code, each need at the least.
COUNT_HINT = r"(?i)\d (?:\w+ )?(?:fail|error|problem)|(?:fail\w*|errors)[=: ]+\d"
COUNT_HINT += r"|(?-i:FAIL:|FAILED |not ok )"
EXIT_HINT = r"(?i)exit(?:ed with)?[ _]code|<returncode>"

FAILURES = re.compile(
    r"(?<![\w.])(\d{1,6}) (?:(?:tests?|previous) )?"
    r"(?:failed|failing|failures?|fail$|errors?|problems?)\b"
    r"|(?<!expected )\b(?:failures|errors|failed|fail)(?:=|: +|(?<=# fail) )(\d{1,6})\b",
    re.IGNORECASE,
)
# Text that merely mentions "3 errors" does not overrule a call that reported success.
_VERDICT = re.compile(
    r"fail|found \d+ errors?|\d errors? in \d|\d problems? \(|errors=", re.IGNORECASE
)
_FAILED_TEST = re.compile(r"^[ \t]*(?:--- FAIL:|FAILED |FAIL: |not ok )", re.MULTILINE)
_ERRORS_AMONG_FAILURES = re.compile(r"( [1-9]\d{0,5} fail)\n.* errors?$", re.MULTILINE)
_EXIT_CODE = re.compile(
    r"^(?:\[(?:The command completed|Command finished) with exit code |Exit [Cc]ode:? "
    r'|Process exited with code |<returncode>)(\d{1,3})\b|"metadata": ?\{"exit_code": ?(\d{1,3})',
    re.MULTILINE,
)
_line_is = PatternSet(
    COUNT_HINT,
    r"^[= ]*(?:Tests:? +)?\d+ pass(?:ed|ing)\b|^OK(?: \(|\s*$)|^PASS\s*$|BUILD SUCCESS",
    # The name of a passing test, or a commit's subject, may well be "locks after 3 failed logins".
    r"^\s*(?:[✓✔√]|ok \d|--- PASS|\[\S+ [0-9a-f]{7,}\] )",
    # Jest and Playwright print these above their count of passes.
    r"^Test (?:Suites|Files)|^\s*\d+ failed\s*$",
    r"^FAIL\s*$",  # Go's last word, below the packages that passed.
)
_COUNT, _ALL_PASSED, _TITLE, _PART_OF_SUMMARY, _FAILED = range(5)


def exited_well(output: str) -> bool | None:
    """For a source that gives the exit code only in the text."""
    codes = _EXIT_CODE.findall(output)
    return int("".join(codes[-1])) == 0 if codes else None


def is_exit_note(line: str) -> bool:
    return bool(_EXIT_CODE.match(line))


def all_passed(line: str) -> bool:
    kinds = _line_is(line)
    return _ALL_PASSED in kinds and _COUNT not in kinds


def count_failures(output: str, tail: str, *, reported: bool) -> int | None:
    """The last summary decides. What stands above a clean one is a log, or an earlier run."""
    lowered = tail.lower()
    if "fail" not in lowered and "error" not in lowered:
        return None
    clean = False
    tail = _ERRORS_AMONG_FAILURES.sub(r"\1", tail) if " fail\n" in tail else tail
    for line in reversed(tail.splitlines()):
        kinds = _line_is(line)
        if _COUNT in kinds and _TITLE not in kinds and (not clean or _PART_OF_SUMMARY in kinds):
            counts = FAILURES.findall(line)
            if counts and (reported or _VERDICT.search(line)):
                return sum(int(before or after) for before, after in counts)
        reported |= _FAILED in kinds and not clean
        clean |= _ALL_PASSED in kinds and not reported
    return None if clean else len(_FAILED_TEST.findall(output)) or None
