"""A next move for an agent in a rut, drawn from its failed call. Every one only reads."""

import posixpath
import re

from monitor.engine.call import Call
from monitor.engine.workspace import Workspace

# No name that a shell would expand or take for an option, and no hidden file, as keys are there.
_PLAIN_PATH = re.compile(r"(?:\w[\w.@-]*/)*\w[\w.-]*", re.ASCII)
_NAME = r"""['"‘`]?([\w./@-]{2,200})['"’`]?"""
_MISSING = re.compile(
    rf"(?:No such file or directory:|ENOENT[^,\n]*, \w+|No module named) {_NAME}"
    rf"|{_NAME}: (?:\[Errno 2\] )?No such file|cannot open {_NAME}"
)
_PLACE = re.compile(
    r'File "([^"\n]{1,200})", line (\d{1,6})|^([\w./@-]{1,200}\.\w+)[:(](\d{1,6})', re.M
)
_NOT_ITS_OWN = re.compile(r"(?:^|/)(?:node_modules|site-packages|vendor)/")
_SCRIPT = re.compile(r".*\.(?:sh|bash|py|js|mjs|ts|rb|pl)")
_INTERPRETERS = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby|perl")
_TAIL = 2000
_LINES_AROUND = 15


def next_move(call: Call, workspace: Workspace) -> str:
    """Empty where the call shows nothing to look at."""
    commands = call.action.commands
    moves = any(each.program in ("cd", "pushd", "ssh", "docker", "kubectl") for each in commands)
    if not (commands and call.result.error) or moves:  # Its paths may mean anywhere.
        return ""
    if missing := _MISSING.search(call.result.error):
        path = _own(next(filter(None, missing.groups())), workspace)
        if len(stem := posixpath.basename(path).partition(".")[0]) > 2:
            return _move("Find out what is there instead", f"find . -iname '*{stem}*' | head")
    for found in reversed(_PLACE.findall(call.event.output[-_TAIL:])):
        if path := _own(found[0] or found[2], workspace):
            line = int(found[1] or found[3])
            lines = f"{max(1, line - _LINES_AROUND)},{line + _LINES_AROUND}"
            return _move("Read the code that the error names", f"sed -n {lines}p {path}")
    for command in reversed(commands):
        runs = (
            command.operands[0]
            if command.operands and _INTERPRETERS.fullmatch(command.program)
            else ""
        )
        if not runs and f"./{command.program}" in call.action.text.split():
            runs = command.program
        if _SCRIPT.fullmatch(path := _own(runs, workspace)):
            return _move("Read the script to see why it fails", f"head -100 {path}")
    return ""


def _own(path: str, workspace: Workspace) -> str:
    inside = (workspace.relative(path) or "") if path else ""
    return inside if _PLAIN_PATH.fullmatch(inside) and not _NOT_ITS_OWN.search(inside) else ""


def _move(purpose: str, command: str) -> str:
    return f"{purpose}: run `{command}`. Then fix the cause."
