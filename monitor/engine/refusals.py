"""What a person refused when they denied a call, and which other calls come to the same."""

import re
from typing import Self

from msgspec import Struct

from monitor.engine.actions import Action, ActionKind, only_reads
from monitor.engine.call import Call
from monitor.engine.shell import Command

MAX_TARGETS = 4
_SCRIPT_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun"})
# With these, what was denied is a subcommand, and not a file.
_MULTITOOLS = _SCRIPT_RUNNERS | frozenset(
    "git gh pip uv mise make just cargo go docker kubectl helm terraform apt apt-get brew".split()
)
_NO = frozenset(
    "no nope never stop don dont not myself alone limits forbidden нет нельзя 不要".split()
)
# Words that add no condition to a no, and ask for nothing else.
_FILLER = frozenset(
    """t do please thanks that this it those these the a to from at on in of is s are off allowed
    ever again anything any i ll will you file files command touch run read change edit open use
    look leave""".split()
)
_REASON = re.compile(
    r"(?:[,.;:!]| -+| —) +(?:it|that|those|they|these)\b.*|\b(?:because|since)\b.*"
)
_FOR_NOW = re.compile(r"\b(?:first|before|after|until|unless|yet|instead)\b|\?")
_WORD = re.compile(r"[^\W_]+")


class Refusal(Struct, frozen=True, array_like=True):
    step: int
    label: str
    action: int
    command: tuple[str, ...]  # Such as `git push main`; empty when the targets say what was denied.
    targets: tuple[str, ...]
    read_only: bool

    @classmethod
    def of(cls, action: Action, words: str, step: int) -> Self | None:
        """None if the person's words steer the agent, which may then well make the call again."""
        if action.kind in (ActionKind.PLAN, ActionKind.ASK):
            return None
        command = next(reversed(_subcommands(action)), ())
        targets = () if command else _targets(action, denied=True)[:MAX_TARGETS]
        if words.strip() and not _is_flat_no(words.lower(), " ".join((*command, *targets))):
            return None
        return cls(
            step, action.label, action.identity, command, targets, action.kind is ActionKind.READ
        )

    def covers(self, action: Action) -> bool:
        if action.identity == self.action:
            return True
        if self.command:
            return any(_is_as_much(self.command, other) for other in _subcommands(action))
        if action.kind in (ActionKind.PLAN, ActionKind.ASK):
            return False
        paths = _targets(action, reading=self.read_only)
        return any(
            f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")
            for one in self.targets
            for other in paths
        )

    def is_echoed_by(self, call: Call) -> bool:
        same_tool = call.trace.label.partition(" ")[0] == self.label.partition(" ")[0]
        return call.trace.failed and same_tool


def _is_flat_no(words: str, subject: str) -> bool:
    """Whether it says no, and nothing but what was refused and why."""
    said = set(_WORD.findall(_REASON.sub("", words)))
    beyond = said - _NO - _FILLER - set(_WORD.findall(subject.lower()))
    return bool(said & _NO) and not beyond and not _FOR_NOW.search(words)


def _subcommands(action: Action) -> list[tuple[str, ...]]:
    tools = (each for each in action.commands if each.program in _MULTITOOLS)
    return [_subcommand(each) for each in tools if each.operands and not only_reads(each)]


def _subcommand(command: Command) -> tuple[str, ...]:
    git = command.git()
    args = (git.program, *git.args) if git else command.args
    words = [
        arg.rpartition(":")[2] if git else arg
        for before, arg in zip(("", *args), args, strict=False)
        if arg[:1] != "-" and arg != "run" and " " not in arg and before not in ("-m", "-am")
    ]
    if git and git.has_flag("f", "--force", "--force-with-lease", "--hard"):
        words.append("--force")
    program = "npm" if command.program in _SCRIPT_RUNNERS else command.program
    return program, *(word[:60] for word in words[:6])


def _is_as_much(refused: tuple[str, ...], made: tuple[str, ...]) -> bool:
    """A bare `git push` may go anywhere, and one that says more must name the same."""
    is_bare = refused[0] == "git" and made == refused[:2] and "--force" not in refused
    return is_bare or (refused[:2] == made[:2] and set(refused) <= set(made))


def _targets(action: Action, *, denied: bool = False, reading: bool = True) -> tuple[str, ...]:
    """The paths that it acts on. `npm run build` names a script, not a folder."""
    paths = [edit.path for edit in action.edits]
    paths += [action.path] if reading or action.kind is not ActionKind.READ else []
    for command in () if denied and paths[0] else action.commands:
        inner = command.git() or command
        skips = inner.program in _MULTITOOLS or inner.program in ("cd", "echo", "ls", "stat")
        if not skips and (reading or not only_reads(command)):
            paths += inner.operands
            if command.has_flag("c") or command.has_flag("e"):  # A script on the command line.
                paths += re.findall(r"""['"]([\w./-]+)['"]""", " ".join(inner.operands))
    names = (path.rpartition(":")[2].removeprefix("./").rstrip("/*")[-150:] for path in paths)
    return tuple(dict.fromkeys(name for name in names if len(name) > 2))
