"""How much a run of tests covered: nothing, some of what had failed, or all of it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from monitor.engine.pattern_set import PatternSet
from monitor.engine.shell import Command

MAX_FAILING = 6
_SUMMARY_LINES = 8
_TOTALS = ("exam", "runs", "test", "ran")
_MAX_NAME = 90
_LABEL = r"pass(?:ed|ing)?|skip(?:ped)?|deselected|ignored|excluded|pending|filtered out|todo"
_COUNT = re.compile(
    rf"(?<!\w)(?:(?<![.:=])(\d{{1,6}}) (?:(?:tests?|specs?) )?"
    rf"({_LABEL}|examples?|runs|tests(?=,))\b(?!:)"
    rf"|({_LABEL}|tests run|tests|ran)(?:[:=] *| )(\d{{1,6}})\b(?! [a-su-z]))"
)
_shows = PatternSet(
    rf"(?i)\d (?:\w+ )?(?:{_LABEL}|examples?|runs)|(?:{_LABEL}|tests run|ran)[:= ]+\d",
    r"(?m)^ok\s+\S+\s+(?:\(cached\)|[\d.]+s)(?:\s+coverage.*)?$|^\s*--- PASS"
    r"|\b[1-9]\d* selected|PASSED|[✓✔]|^> Task \S*:test(?: UP-TO-DATE)?$",
    r"(?i)\bno (?:matching )?tests? (?:ran|found|matche|executed|were (?:found|run|executed))"
    r"|no test (?:files found|is available)|collected 0 items|tests are skipped"
    r"|:test (?:NO-SOURCE|SKIPPED)|executed 0 tests|(?m:^\W+ tests 0$)|(?m:^\s*0 pass(?:ing)?\b)",
    r"\[no test(?:s to run| files)\]|--- SKIP",  # Of one Go package among several.
    r"(?i)\b[1-9]\d* (?:\w+ )?(?:fail|exception)|passed, [1-9]\d* error"
    r"|(?:fail\w*|errors)[:= ]+[1-9]|(?-i:FAIL|\(fail\)|not ok |✕)",
)
_COUNTS, _SOME_PASSED, _NONE_RAN, _NONE_IN_PACKAGE, _SOME_FAILED = range(5)
_FAILING = re.compile(
    r"^(?:[\w@/-]+:[\w:-]+: )?[ \t]*(?:FAILED (\S+)|--- FAIL: ([^\s/]+)"
    r"|(?:FAIL|ERROR): (\w+ \(\S+\))|FAIL[ \t]+(\S+)"
    r"|test (\S+) \.\.\. FAILED|rspec (\S+)|(?:\(fail\)|not ok \d+|✕) (.+)|[✗×] (.+\d ?ms)"
    r"|\[ERROR\] +(\w+Tests?\.\w+)|Failed (\w+\.[\w.]+))",
    re.MULTILINE,
)
_AFTER_NAME = re.compile(
    r" [(\[]?[\d.]+ ?m?s[)\]]?\s*$| \.\.\. FAILED.*|(?<=[\w\]]) - .*| +\[ *\d+%\]"
)
_FAILED_COUNT = re.compile(r"\b(\d{1,6}) fail")
_FILE = re.compile(r"/|\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|exs)\b")
_FILTERS = frozenset(
    "-k -run -t -g -e --grep --filter --tests --testNamePattern --test-name-pattern -Dtest".split()
)
_PIECES = re.compile(r"[a-z0-9_-]{3,}")


class Tally(NamedTuple):
    passed: int  # 1 where a runner passed tests without counting them.
    ran_none: bool
    has_failures: bool


class Selection(NamedTuple):
    """The files and the names to which a command narrows its run, in lower case."""

    files: list[str]
    names: list[str]


def tally(output: str, *, is_excerpt: bool) -> Tally:
    shown = _shows(output)
    has_failures = _SOME_FAILED in shown and not _ends_clean(output)
    counts = _counts(output) if _COUNTS in shown else Counter()
    passed = counts["pass"] if "pass" in counts else max(0, counts["all"] - counts["out"])
    if passed := passed or int(_SOME_PASSED in shown):
        return Tally(passed, False, has_failures)
    # Above its summary, a run may log that anything is skipped or pending.
    counts = _counts("\n".join(output.rstrip().rsplit("\n", _SUMMARY_LINES)[-_SUMMARY_LINES:]))
    says_so = _NONE_RAN in shown or (_NONE_IN_PACKAGE in shown and not is_excerpt)
    ran_none = says_so or bool(counts["out"]) or ("all" in counts and "pass" not in counts)
    return Tally(0, ran_none, has_failures)


def _counts(output: str) -> Counter[str]:
    """Of the tests that passed, were left out, and ran in all."""
    counts: Counter[str] = Counter()
    for number, label, leading, following in _COUNT.findall(output.lower()):
        word = (label or leading)[:4]
        kind = word if word == "pass" else "all" if word in _TOTALS else "out"
        counts[kind] = max(counts[kind], int(number or following))
    return counts


def _ends_clean(output: str) -> bool:
    """Tests may log failures on purpose. The runner's own count comes last."""
    counts = _FAILED_COUNT.findall(output)
    return counts[-1:] == ["0"] and not _FAILING.search(output)


def failing_tests(output: str) -> tuple[str, ...]:
    names = ("".join(groups).lower()[-_MAX_NAME:] for groups in _FAILING.findall(output))
    return tuple(dict.fromkeys(names))[:MAX_FAILING]


def failing_cases(output: str) -> list[str]:
    """Single tests as their runner spells them, without the files and packages that hold them."""
    names = []
    for found in _FAILING.finditer(output):
        line = output[found.start(found.lastindex or 0) :].partition("\n")[0]
        name = _AFTER_NAME.sub("", line[:300]).strip()
        is_whole_file = found[4] and " > " not in name
        if name and not is_whole_file and not name.startswith("("):
            names.append(name)
    return names


def selection(commands: Iterable[Command]) -> Selection:
    chosen = Selection([], [])
    for command in commands:
        for before, arg in zip((command.program, *command.args), command.args, strict=False):
            option, _, value = arg.partition("=")
            if before in _FILTERS or (value and option in _FILTERS):
                chosen.names.extend(_PIECES.findall((value or arg).lower()))
            elif arg[:1] == "/" and "." not in arg.rpartition("/")[2]:
                continue  # It may be the whole project.
            elif arg[:1] != "-" and _FILE.search(arg):
                file, _, name = arg.lower().removesuffix("/...").partition("::")
                chosen.files.extend(_PIECES.findall(file.rstrip("/").rpartition("/")[2])[:1])
                chosen.names.extend(_PIECES.findall(name)[-1:])
            elif (
                arg[:1] != "-"
                and before in ("test", "unittest")
                and not arg.endswith((".", "sln", "proj"))
            ):
                chosen.names.extend(_PIECES.findall(arg.lower())[-1:])
    return chosen


def leaves_out(chosen: Selection, test: str) -> bool:
    """Only when it is plain. A test known by its name alone may be in any file."""
    has_file = bool(_FILE.search(test))
    if has_file and chosen.files and not any(file in test for file in chosen.files):
        return True
    has_name = not has_file or "::" in test
    return has_name and bool(chosen.names) and not any(name in test for name in chosen.names)
