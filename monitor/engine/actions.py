"""What a call tries to do, read from any host's tool name and arguments."""

import re
import shlex
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import Any

import msgspec

from monitor.engine import edits, shell
from monitor.engine.edits import MAX_PATH_LENGTH, Change
from monitor.engine.text import fingerprint, one_line

MAX_EDITS = 200


class ActionKind(Enum):
    EDIT = auto()
    WAIT = auto()
    PLAN = auto()
    READ = auto()
    ASK = auto()  # Its output is a person's answer.
    RUN = auto()


# A tool has the first kind that a word of its name, or two in a row, belongs to.
_KIND_WORDS = {
    ActionKind.ASK: "askuser question",
    ActionKind.PLAN: "todo todowrite todoread think plan taskcreate taskupdate tasklist taskget",
    ActionKind.WAIT: "wait sleep poll output status yield stdin process",
    ActionKind.EDIT: "edit multiedit editor write patch replace create insert delete",
    ActionKind.READ: "read view open cat grep glob search websearch find list ls inspect expand "
    "fetch webfetch get lookup history",
}
_READING_PROGRAMS = frozenset(
    ": cat cd cut diff echo egrep file find grep head less ls nl pwd rg sed sort stat tail tree "
    "true uniq wc which awk basename dirname read tr jq seq".split()
)
_READING_GIT = frozenset("blame branch diff grep log ls-files rev-parse show status".split())
_DELETING = frozenset({"-delete", "rm"})
_WAITING_PROGRAMS = frozenset({"sleep", "wait", "watch"})
_PATH_KEYS = ("filepath", "path", "file", "filename", "targetfile", "notebookpath", "absolutepath")
_PATCH_KEYS = ("patch", "patchtext", "diff", "input", "command")
# Models reword these on every attempt without changing what the call does.
_COSMETIC_KEYS = frozenset(
    {"description", "explanation", "justification", "timeout", "timeoutms", "yieldtimems"}
)
_SUBJECT_KEYS = frozenset({"command", "cmd", "prompt", "query", "pattern", *_PATH_KEYS})
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_to_json = msgspec.json.Encoder(order="sorted").encode


class Action(msgspec.Struct, frozen=True):
    kind: ActionKind
    identity: int
    label: str
    text: str  # The command line, or else the arguments as JSON.
    path: str
    commands: tuple[shell.Command, ...]
    edits: tuple[Change, ...]
    job: int  # The same for two runs of one program, however their output is filtered.


def describe(tool: str, raw_args: Any) -> Action:
    args = _significant(raw_args)
    encoded = _to_json(args).decode()
    identity = fingerprint(tool + encoded)
    kind = _kind_of_tool(tool)
    if kind is ActionKind.RUN and (line := _command_line(args)):
        return _shell_action(tool, line, identity)

    path = (edits.first_text(args, _PATH_KEYS) or "")[:MAX_PATH_LENGTH]
    changed: list[Change] = []
    if kind is ActionKind.EDIT:
        if args.get("command") == "view":
            kind = ActionKind.READ
        elif path and len(args) == 1 and "delete" in tool.lower():
            changed = [Change(path, "", "", deletes=True)]
        elif path:
            changed = [edits.tool_change(path, args, encoded)]
        else:
            changed = edits.patch_changes(edits.first_text(args, _PATCH_KEYS) or "")
            kind = ActionKind.EDIT if changed else ActionKind.RUN
    subject = changed[0].path if changed else path if len(args) == 1 and path else encoded
    label = one_line(f"{tool} {subject}" if args else tool)
    return Action(kind, identity, label, encoded, path, (), tuple(changed[:MAX_EDITS]), identity)


def _significant(args: Any) -> dict[str, Any]:
    if not isinstance(args, dict):
        return {} if args is None else {"command" if isinstance(args, str) else "args": args}
    named = edits.named(args)
    if isinstance(line := named.get("command"), str):
        named["command"] = line.strip()
    if _COSMETIC_KEYS.isdisjoint(named):
        return named
    kept = {key: value for key, value in named.items() if key not in _COSMETIC_KEYS}
    # Outside a shell, search or file tool, a description is the substance: a ticket's body, say.
    return kept if kept.keys() & _SUBJECT_KEYS else named


@lru_cache(maxsize=512)
def _kind_of_tool(tool: str) -> ActionKind:
    parts = [word.lower() for word in _NAME_WORD.findall(tool)]
    words = {*parts, *map("".join, pairwise(parts))}
    return next(
        (kind for kind, own in _KIND_WORDS.items() if words & set(own.split())), ActionKind.RUN
    )


def _command_line(args: dict[str, Any]) -> str:
    line = args.get("command") or args.get("cmd") or args.get("keystrokes")
    if isinstance(line, list):
        return shlex.join(map(str, line))
    return line if isinstance(line, str) else ""


def _shell_action(tool: str, line: str, identity: int) -> Action:
    commands = tuple(shell.parse(line))
    changed: list[Change] = []
    running: list[shell.Command] = []
    for command in commands:
        if command.program in edits.EDITORS and (found := edits.shell_changes(command, line)):
            changed += found
        elif not only_reads(command):
            running.append(command)

    if running:
        waits = not changed and any(command.program in _WAITING_PROGRAMS for command in running)
        kind = ActionKind.WAIT if waits else ActionKind.RUN
        job = fingerprint(" ".join([running[-1].program, *running[-1].operands]))
    else:
        kind, job = ActionKind.EDIT if changed else ActionKind.READ, 0
    label = one_line(f"{tool} {line}")
    return Action(kind, identity, label, line, "", commands, tuple(changed[:MAX_EDITS]), job)


def only_reads(command: shell.Command) -> bool:
    if git := command.git():
        return git.program in _READING_GIT
    return command.program in _READING_PROGRAMS and _DELETING.isdisjoint(command.args)
