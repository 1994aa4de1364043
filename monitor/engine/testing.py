"""Which files are tests, which calls run them, and which calls show anything about the work."""

import re
from functools import lru_cache

from monitor.engine.actions import Action, only_reads
from monitor.engine.call import Call
from monitor.engine.edits import Change
from monitor.engine.shell import Command

_TEST_FILE = re.compile(
    r"(?<![\w.-])(?:test_[\w-]++|tests|[\w-]+_(?:test|spec)|[\w.-]+\.(?:test|spec)|\w+Tests?)"
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|exs|swift|c|cc|cpp|dart)\b"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/")
TEST = re.compile(r"\b(?:def test|func Test|fn test)|\b(?:it|test)\(['\"`]|@Test\b|#\[test\]")
_COMMENT = re.compile(r"^[ \t]*(?:#(?![\[a-z])|//).*", re.MULTILINE)
_SIDE_FILE = re.compile(r"(?:^|/)(?:docs?/|examples?/|(?:test|verify|repro|debug|demo)[^/]*$)")
_CODE = frozenset(
    "py pyx js jsx mjs cjs ts tsx vue svelte go rs rb java kt scala cs php c h cc cpp hpp swift "
    "ex exs dart lua pl r sql sh".split()
)
_RUNS_TESTS = re.compile(
    r"(?:\b|_)(?:(?:py|run|unit|c|vi|nex|nose)?tests?|jest|mocha|rspec|phpunit|tox|nox|bats)(?:\b|_)",
    re.IGNORECASE,
)
_LINTERS = frozenset(
    "ruff black isort flake8 mypy eslint prettier biome gofmt rustfmt golangci-lint".split()
)
# How these turn out says nothing of whether the work is right.
_CHORES = frozenset(
    "git gh rm rmdir mv cp mkdir touch chmod chown ln export source . set unset exit kill pkill "
    "killall ps pgrep sleep printf tee [ [[ pip pip3 apt apt-get brew nvm date submit clear".split()
)
_CONDITIONS = frozenset("! = != -d -e -f -n -r -s -w -x -z -eq -ne -gt -lt".split())
_ALL_CHECKS = frozenset("ci check verify validate all".split())
_CI_COMMANDS = (("pr", "checks"), ("run", "watch"), ("run", "view"))
_TEST_TOOL = re.compile(r"(?i)(?:run|exec)\w{0,12}tests?|(?:^|__)(?:py)?tests?$")
_SHIPPING = frozenset({"publish", "deploy", "release"})
_LAUNCHES = (("run",), ("-m",), ("exec",))
_CHORE_VERBS = frozenset("install add sync".split())
_LINT_SCRIPT = re.compile(r"(?:lint|fmt|format|type-?check)(?:[:_-]|$)")


def is_code(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _CODE


@lru_cache(maxsize=256)
def is_test_file(path: str) -> bool:
    return is_code(path) and bool(_TEST_FILE.search(path) or _TEST_FOLDER.search(path))


def is_test_folder(path: str) -> bool:
    return bool(_TEST_FOLDER.fullmatch(path.removeprefix(".").rstrip("/*") + "/"))


def files_named(text: str) -> list[str]:
    words = (word for word in text.split() if "." in word and ("est" in word or "spec" in word))
    return _TEST_FILE.findall(" ".join(words))


def is_product(path: str) -> bool:
    """Code that tests are about, as opposed to tests, docs and scripts that try things out."""
    return is_code(path) and not is_test_file(path) and not _SIDE_FILE.search(path)


def changes_behaviour(change: Change) -> bool:
    if change.before is None or change.before == change.after:
        return True  # What it does is not known.
    return uncommented(change.before).split() != uncommented(change.after).split()


def uncommented(code: str) -> str:
    return _COMMENT.sub("", code) if "#" in code or "//" in code else code


def trials(action: Action) -> list[Command]:
    """The commands that may try the work out."""
    return [
        command
        for command in action.commands
        if command.program not in _CHORES
        and not (only_reads(command) or _is_condition(command) or lints(command))
        and _CHORES.isdisjoint(command.args[1:2] if command.args[:1] in _LAUNCHES else ())
        and _CHORE_VERBS.isdisjoint(command.args[:2])
    ]


def is_test_tool(tool: str) -> bool:
    return bool(_TEST_TOOL.search(tool))


def runs_all_checks(command: Command) -> bool:
    """A task such as `make check`, which may well run the tests."""
    installs = command.program == "npm" and command.args[:1] == ("ci",)
    return not _ALL_CHECKS.isdisjoint(command.operands[:2]) and not installs


def shows_green_ci(call: Call) -> bool:
    asks = any(each.args[:2] in _CI_COMMANDS for each in call.action.commands)
    return asks and not (
        call.result.failed or call.result.unfinished or "fail" in call.event.output
    )


def lints(command: Command) -> bool:
    words = (command.program, *command.operands[:3])
    return any(word in _LINTERS or _LINT_SCRIPT.match(word) for word in words) and not command.git()


def only_builds(command: Command) -> bool:
    """Gradle, Maven and Make are left out, as their builds may run tests."""
    if command.program in ("go", "cargo"):
        return command.args[:1] in (("build",), ("check",), ("vet",), ("clippy",))
    if command.program in ("npm", "pnpm", "yarn", "bun"):
        return "build" in command.args[:2]
    return not {"tsc", "py_compile"}.isdisjoint((command.program, *command.args[:2]))


def ships(command: Command) -> bool:
    if git := command.git():
        return git.program in ("commit", "push")
    if command.program == "gh":
        return command.args[:2] in (("pr", "create"), ("pr", "merge"))
    runner = command.program in ("make", "npm", "pnpm", "yarn", "cargo", "uv", "poetry")
    return runner and not _SHIPPING.isdisjoint(command.args[:2])


def _is_condition(command: Command) -> bool:
    """The shell's `test -f x`, as opposed to a project's `bin/test x`."""
    return command.program == "test" and not _CONDITIONS.isdisjoint(command.args[:2])


def test_words(command: Command) -> list[str]:
    """The words that show a command to be a run of tests."""
    words = [word for word in command.operands[:3] if " " not in word]
    flag = ["--test"] if "--test" in command.args else []
    return list(filter(names_tests, (command.program, *flag, *words)))


@lru_cache(maxsize=1024)
def names_tests(word: str) -> bool:
    return "://" not in word and bool(_RUNS_TESTS.search(word.rpartition("/")[2]))
