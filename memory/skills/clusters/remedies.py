"""Picks, of all that a session did between an error and success, what plausibly mended it.

A remedy goes to other people's agents, so only commands that are known to set things up pass.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from memory.text import STOP_WORDS, parts
from monitor.cleaning.redaction import redact
from monitor.engine.actions import Action
from monitor.engine.events import ToolCall
from monitor.engine.shell import Command
from monitor.engine.text import one_line

MAX_STEPS = 3
_TOOLCHAIN = re.compile(
    r"(?:python|pip)[\d.]*|uv|poetry|pipenv|pdm|conda|pytest|tox|node|npm|npx|pnpm|yarn|bunx?|deno"
    r"|corepack|nvm|tsc|go|cargo|rustup|make|cmake|just|mise|asdf|mvnw?|gradlew?|dotnet|bundle"
    r"|composer|mix|brew|alembic|prisma|playwright|ruff|black|prettier|eslint|gofmt|golangci-lint"
    r"|mypy|jest|vitest|rails|rake|pyenv|docker(?:-compose)?|podman|colima|supabase|pg_ctl|git"
)
_SETS_UP = frozenset(
    "add bootstrap build ci codegen compile configure download fetch fix fmt format gen generate "
    "get i install lock migrate rebuild setup start submodule sync tidy trust up update upgrade "
    "use venv write".split()
)
_PREPARES = frozenset({"cd", "chmod", "export", "mkdir", "source", ".", "touch"})
_SHELLS = frozenset({"bash", "sh", "zsh"})
_CONTAINERS = {"build", "compose", "start"}
_ONLY = {"git": {"fetch", "submodule"}, "docker": _CONTAINERS, "podman": _CONTAINERS}
_HARMFUL = re.compile(
    r"\b(?:clean|clear|delete|deploy|destroy|down|downgrade|drop|exec|flush|force|global|kill|prod"
    r"|production|prune|publish|purge|push|release|remove|reset|rm|rimraf|system|truncate|uninstall"
    r"|wipe|fresh|zero|deinit|foreach|insecure|trusted|unsafe|registry|index|loss|verify|ssl|tls"
    r"|pass\w*|pwd|secret|token|key|auth\w*|credentials?|redacted|preload|proxy|nuke|renew|stop"
    # These get past a check without meeting it.
    r"|skip\w*|ignore|deselect|noqa|fake|husky|snapshots?)\b"
)
_RISKY_FLAGS = frozenset({"-c", "-e", "-f", "-g", "-i", "-p", "-R", "-u", "-V"})
# Where those flags only name a folder, a package or a file of the project.
_PLAIN_FLAG = re.compile(r"(?<=^mkdir) -p|(?<= install) -e(?= \.)|(?<=compose) -f")
_PRIVILEGED = re.compile(r"\b(?:sudo|doas|su|pkexec|ssh)\b")
_SWITCHES_OFF = re.compile(r"--no-|=(?:0|false|off)\b|(?<!\S)-[nk]\b")
_PLAIN_ARGUMENT = re.compile(r"(?![/~])(?!.*(?:\.\./|://|=[/~]|:.*@))[\w@./:=+,^\[\]-]+")
_VAGUE = STOP_WORDS | _SETS_UP | set("error failed found named not run src test tests".split())


class Step(NamedTuple):
    label: str
    subject: str  # What it acts on, to be compared with the error.


def remedy(
    failed: tuple[ToolCall, Action], later: Sequence[tuple[ToolCall, Action]], cwd: str
) -> list[str]:
    """The last of `later` is the call that succeeded."""
    call, action = failed
    steps = [
        step
        for at, (each, done) in enumerate(later, 1)
        for step in _steps(each.tool, done, action, cwd, is_retry=at == len(later))
    ]
    named = _telling(f"{action.text} {call.output}")
    related = [step for step in steps if _shares(_telling(step.subject), named)]
    return list(dict.fromkeys(step.label for step in related or steps[-1:]))[-MAX_STEPS:]


def _steps(tool: str, action: Action, failed: Action, cwd: str, is_retry: bool) -> Iterator[Step]:
    for edit in action.edits:
        path = PurePosixPath(_within(edit.path, cwd))
        if not edit.deletes and not (cwd and path.is_absolute()):
            name = path.name if path.is_absolute() else str(path)
            yield Step(one_line(f"edit {name}"), f"{path.stem} {edit.after[:200]}")
    if _PRIVILEGED.search(action.text):
        return
    for command in action.commands:
        program = _as_called(command.program, action.text, cwd)
        said = [_within(each, cwd) for each in (*command.variables, program, *command.args)]
        helps = _sets_up(command, program) or (is_retry and _runs(command))
        if helps and command not in failed.commands and _is_harmless(command, said):
            yield Step(one_line(f"{tool} {' '.join(said)}"), " ".join(said))


def _as_called(program: str, line: str, cwd: str) -> str:
    """With its folder if that is in the project, as in `./gradlew`."""
    paths = (_within(each, cwd) for each in line.split() if each.endswith(f"/{program}"))
    path = next(filter(_PLAIN_ARGUMENT.fullmatch, paths), "")
    return f"./{path}" if path == program else path or program


def _sets_up(command: Command, program: str) -> bool:
    if program in _PREPARES:
        return program != "chmod" or command.args[:1] in (("+x",), ("u+x",))
    is_script = "/" in program or program in _SHELLS
    named = parts(" ".join([command.program, *command.args]))
    return (is_script or _runs(command)) and not _SETS_UP.isdisjoint(named)


def _runs(command: Command) -> bool:
    allowed = _ONLY.get(command.program)
    if allowed and not allowed.intersection(command.args[:1]):
        return False
    return bool(_TOOLCHAIN.fullmatch(command.program))


def _is_harmless(command: Command, said: list[str]) -> bool:
    line = " ".join(said)
    return (
        all(map(_PLAIN_ARGUMENT.fullmatch, said))
        and set(command.writes) <= {"/dev/null"}
        and _RISKY_FLAGS.isdisjoint(_PLAIN_FLAG.sub("", line).split())
        and not _HARMFUL.search(" ".join(parts(line)))
        and not re.search(r"(?i)(?:pass|secret|token|key)\w*=", line)
        and redact(line) == line
    )


def is_safe(words: list[str], added: list[str]) -> bool:
    """Whether a command may be passed on, given the words that were added to one that failed."""
    line, new = " ".join(words), " ".join(added)
    if _PRIVILEGED.search(line) or redact(line) != line or _SWITCHES_OFF.search(new):
        return False
    return _is_harmless(Command("", (), (), ()), added)


def _within(path: str, cwd: str) -> str:
    """Another session has the same files in another folder."""
    folder = cwd.rstrip("/")
    return f"{path}/".removeprefix(f"{folder}/").removesuffix("/") or "." if folder else path


def _telling(text: str) -> set[str]:
    return {word for word in parts(text) if len(word) > 2} - _VAGUE


def _shares(own: set[str], named: set[str]) -> bool:
    """As `pyyaml` does with `yaml`."""
    return any(a == b or (len(b) > 3 and b in a) for a in own for b in named)
