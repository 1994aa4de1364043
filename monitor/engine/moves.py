"""A next move for an agent in a rut, drawn from its latest call. Every one only reads."""

import posixpath
import re

from monitor.engine.call import Call
from monitor.engine.workspace import Workspace

# No name that a shell would expand or take for an option, and no hidden file, as keys are there.
_PLAIN_PATH = re.compile(r"(?:\w[\w.@-]*/)*\w[\w.-]*", re.ASCII)
_PATH = r"""['"‘`]?([\w@-]{0,100}[./][\w./@-]{1,200})['"’`]?"""
_MISSING = re.compile(
    rf"(?:No such file or directory:|ENOENT[^,\n]*, \w+) {_PATH}|No module named '?([\w.]+)"
    rf"|{_PATH}: (?:\[Errno 2\] )?No such file"
)
_PLACE = re.compile(
    r'File "([^"\n]{1,200})", line (\d{1,6})|^([\w./@-]{1,200}\.\w+)[:(](\d{1,6})', re.M
)
_LEFT_ALONE = re.compile(
    r"(?i)(?:^|/)(?:node_modules|site-packages|vendor)/|secret|credential|\.(?:pem|key|env)$"
)
_SCRIPT = re.compile(r".*\.(?:sh|bash|py|js|mjs|ts|rb|pl)")
_INTERPRETERS = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby|perl")
_SEARCHERS = frozenset({"cat", "grep", "rg", "awk", "jq"})
_ELSEWHERE = frozenset({"cd", "pushd", "ssh", "docker", "kubectl"})  # Paths may then mean anywhere.
_SHORTEST_STEM = 3
_TAIL = 2000
_LINES_AROUND = 15


def next_move(call: Call, workspace: Workspace) -> str:
    """Empty where the call shows nothing to look at."""
    commands = call.action.commands
    if call.trace.waits or any(each.program in _ELSEWHERE for each in commands):
        return ""
    moves = (move(call, workspace) for move in (_to_missing, _to_place, _to_script, _to_searched))
    return next(filter(None, moves), "") if commands else ""


def _to_missing(call: Call, workspace: Workspace) -> str:
    missing = _MISSING.search(call.result.error)
    path = _own(next(filter(None, missing.groups())), workspace) if missing else ""
    if len(stem := posixpath.basename(path).partition(".")[0]) < _SHORTEST_STEM:
        return ""
    return _move("Find out what is there instead", f"find . -iname '*{stem}*' | head")


def _to_place(call: Call, workspace: Workspace) -> str:
    for found in reversed(_PLACE.findall(call.event.output[-_TAIL:] if call.result.failed else "")):
        if path := _own(found[0] or found[2], workspace):
            line = int(found[1] or found[3])
            lines = f"{max(1, line - _LINES_AROUND)},{line + _LINES_AROUND}"
            return _move("Read the code that the error names", f"sed -n {lines}p {path}")
    return ""


def _to_script(call: Call, workspace: Workspace) -> str:
    for command in reversed(call.action.commands):
        if _INTERPRETERS.fullmatch(command.program):
            runs = command.operands[:1]
        else:
            runs = [
                word for word in call.action.text.split() if word.endswith(f"/{command.program}")
            ]
        if runs and _SCRIPT.fullmatch(path := _own(runs[0], workspace)):
            return _move("Read the script to see what it needs", f"head -100 {path}")
    return ""


def _to_searched(call: Call, workspace: Workspace) -> str:
    """A search of one file that finds nothing."""
    first = call.action.commands[0]
    if call.event.output.strip() or first.program not in _SEARCHERS or not first.operands:
        return ""
    path = _own(first.operands[-1], workspace)
    is_file = "." in posixpath.basename(path) and (first.operands[1:] or first.program == "cat")
    return _move("Read the file itself", f"head -100 {path}") if is_file else ""


def _own(path: str, workspace: Workspace) -> str:
    inside = (workspace.relative(path) or "") if path else ""
    return inside if _PLAIN_PATH.fullmatch(inside) and not _LEFT_ALONE.search(inside) else ""


def _move(purpose: str, command: str) -> str:
    return f"{purpose}: run `{command}`. Then fix the cause."
