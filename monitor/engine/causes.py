"""Picks the line of a failed call's output that names its cause."""

import re

from monitor.engine import verdicts, volatile
from monitor.engine.actions import Action
from monitor.engine.text import fingerprint, one_line

_MAX_LINES = 150
_COMPARED_LINES = 3
NAMED_ERROR = re.compile(
    r"(?=[EefF])(?:(?:Error|Exception|\berror|ERROR|\bfatal)(?:\[\w+\]| [A-Z]+\d+)?:|^FAILED \S)"
)
DIAGNOSTIC = re.compile(r"^\S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+: error)", re.MULTILINE)
_FAILED_TEST = re.compile(r"--- FAIL: |\(fail\) |not ok |[✕✗×] |panic: ")
_ERROR_WORD = re.compile(
    r"\b(?:errors?|exception|fatal|fail(?:ed|ure)?|denied|refused|not found|no such|cannot|can't"
    r"|could not|unable|invalid|timed out|timeout|panic|unknown|not permitted|no module"
    r"|mismatch)\b",
    re.IGNORECASE,
)
# What hosts and tools print around a command's output, whatever happened.
_FRAME = re.compile(
    r"\W*(?:\w+: \((?:none|empty|root)\)|output|(?:command|directory|wall time|chunk id): .*"
    r"|process group pgid.*|original token count: \d+|note: .*|(?:ok|\?)  +\t.*"
    r"|npm (?:ERR!|error) (?:A complete log|path|workspace|location|command).*)?\W*",
    re.IGNORECASE,
)
# A wrapper says that something failed, in these words alone, and not why.
_FAILED = frozenset(
    "err error errors fail failed failure failures failing exit exited exiting elifecycle".split()
)
_WRAPPING = _FAILED | frozenset(
    """a an the in with for of to due on at and by see above previous some more during could not
    code status signal returned non zero finished completed successfully successful stopped
    task tasks script lifecycle command process job step target recipe goal execute execution run
    recursive first aborting subprocess build compile compilation exception test tests suite suites
    files total passed pass check checks lint hook pre commit push line lib bin
    husky make npm pnpm yarn bun ld collect tar
    """.split()
)
# The names in such a line: tags in brackets, quoted scripts, packages, paths and times.
_NAMES = re.compile(r"""\[[^\]]*\]|"[^"]*"|`[^`]*`|'[^']*'|\S*[/#@]\S*|^[\w-]+:[\w:-]+:|\d\w*""")
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[\w./@~-]+")


def name_error(output: str, action: Action, arguments: str) -> tuple[str, int]:
    """The line, and an identity that is the same for one cause met with other `arguments`.

    The identity is 0 where the output gives no cause, and so is never that of another error.
    """
    output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    lines = [*filter(None, map(str.strip, output.splitlines()))]
    # After its first line, a file tool quotes what it was given. A program ends on its error.
    lines = lines[:1] if action.path else lines[: -_MAX_LINES - 1 : -1]
    if len(lines) > 1 and lines[0].startswith("fatal: ") and lines[1].startswith("error: "):
        del lines[0]  # Git gives the cause first, and then what it had to give up.
    for pattern in (NAMED_ERROR, DIAGNOSTIC, _FAILED_TEST, _ERROR_WORD):
        for line in filter(pattern.search, lines):
            if _gives_a_cause(line):
                general = _without(arguments, volatile.mask(line), action)
                # The numbers in a file's name tell one file from the next.
                file = line.partition(":")[0] if DIAGNOSTIC.match(line) else ""
                return one_line(line), fingerprint(file + volatile.mask_digits(general))
    if last := [line for line in lines[: 4 * _COMPARED_LINES] if _gives_a_cause(line)]:
        # No line names an error, so its numbers may be a job's progress and are kept.
        general = _without(arguments, volatile.mask("\n".join(last[:_COMPARED_LINES])), action)
        return one_line(last[0]), fingerprint(general)
    said = (line for line in lines if not (_FRAME.fullmatch(line) or verdicts.is_exit_note(line)))
    return one_line(next(said, "")), 0


def names_a_failure(line: str) -> bool:
    """As against a line that was merely the last one."""
    return any(each.search(line) for each in (NAMED_ERROR, DIAGNOSTIC, _ERROR_WORD))


def _gives_a_cause(line: str) -> bool:
    if _FRAME.fullmatch(line) or verdicts.FAILURES.search(line):
        return False
    if "::" in line:
        return True  # The id of a failing test.
    words = set(_LETTERS.findall(_NAMES.sub(" ", line[:300]).lower()))
    return not (words <= _WRAPPING and words & _FAILED)


def _without(arguments: str, text: str, action: Action) -> str:
    given = set(_WORD.findall(arguments)) - {each.program for each in action.commands}
    names = {argument.rpartition("/")[2] for argument in given} - {""}

    def hide(match: re.Match[str]) -> str:
        word = match[0].rstrip(".")
        return "_" if word in given or word.rpartition("/")[2] in names else word

    return _WORD.sub(hide, text)
