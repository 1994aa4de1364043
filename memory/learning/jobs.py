"""What a command does, without what it does it to: `git push`, `uv run ruff check`."""

import re
from collections.abc import Iterator, Sequence

from monitor.engine.actions import Action, only_reads
from monitor.engine.shell import Command

TESTS = r"tests?|jest|rspec|tox|nox|phpunit"
LINT = r"lint|clippy|vet|flake8|rubocop|ruff check"
FORMAT = r"fmt|format|black|prettier"
TYPES = r"type-?check|tsc|mypy|pyright"
_ANY_CHECK = f"{TESTS}|{LINT}|{FORMAT}|{TYPES}|check"
_LAUNCHERS = re.compile(
    r"(?:(?:(?:uv|poetry|pdm|pipenv|hatch) run|(?:pnpm|bundle) exec|npx|bunx|uvx"
    r"|python[\d.]*(?: -m)?|bash|sh|node) (?=[\w./]))*"
)
_NAME = re.compile(r"[a-z][\w:-]*")
_TAKE_A_NAME = frozenset({"run", "exec", "run-script", "task", "pr", "compose", "mod"})


def jobs_of(action: Action) -> tuple[str, ...]:
    return tuple(job_of(each) for each in action.commands if not only_reads(each))


def job_of(command: Command) -> str:
    words = [command.program, *((git.program,) if (git := command.git()) else command.args)]
    at = _launching(words) + 1
    # After a checker's own name comes what it is to check.
    return " ".join([*words[:at], *(() if is_check(words[at - 1]) else _names(words[at:]))])


def is_check(job: str, kind: str = _ANY_CHECK) -> bool:
    return job != "test" and bool(re.search(rf"(?:{kind})(?:[:-][\w:-]*|\.sh)?$", job))


def unlaunched(words: Sequence[str]) -> list[str]:
    """`uv run pytest` and `.venv/bin/pytest` are both `pytest`."""
    program, *args = words[_launching(words) :]
    return [program.rpartition("/")[2], *args]


def as_written(command: Command, line: str) -> list[str]:
    """Its words, with the program's folder if that is in the project."""
    paths = (each for each in line.split() if each.endswith(f"/{command.program}"))
    program = next((each for each in paths if each[0] in "._" or each[0].isalnum()), "")
    return [*command.variables, program or command.program, *command.args]


def _launching(words: Sequence[str]) -> int:
    """How many of them only start another program."""
    found = _LAUNCHERS.match(" ".join(words[:8]))
    return min(found[0].count(" "), len(words) - 1) if found else 0


def _names(args: Sequence[str]) -> Iterator[str]:
    for arg in args[:3]:
        if not _NAME.fullmatch(arg):
            return
        yield arg
        if arg not in _TAKE_A_NAME:
            return
