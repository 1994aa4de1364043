"""Finds the files in which a team instructs its agents."""

import posixpath
import re

from memory.facts.audit.codebase import Codebase
from monitor.lib import prose
from monitor.lib.errors import CognetiError
from monitor.lib.files import read_bounded

MAX_BYTES = 1 << 20
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:claude|agents?|gemini)(?:\.local|\.override)?\.md|\.cursorrules"
    r"|\.(?:claude|cursor)/rules/.+\.mdc?"
    r"|\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md)$",
    re.IGNORECASE,
)
# A file in one of these is about some other repository.
_SAMPLES = re.compile(
    r"(?:^|/)(?:_*fixtures?_*|testdata|templates?|vendor|node_modules|third_party)/"
)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.mdc?)\b")


def instruction_files(code: Codebase) -> dict[str, str]:
    """The text of each, with those that they import. A link to another is read once."""
    waiting = [
        path
        for path in sorted(code.now.files)
        if path.startswith(code.prefix)
        and _INSTRUCTIONS.search(path)
        and not _SAMPLES.search(path.removeprefix(code.prefix))
    ]
    texts: dict[str, str] = {}
    for path in waiting:
        real = (code.root / path).resolve()
        if not (real.is_relative_to(code.root) and real.is_file()):
            continue
        if (path := real.relative_to(code.root).as_posix()) in texts:
            continue
        try:
            texts[path] = read_bounded(real, MAX_BYTES).decode("utf-8-sig")
        except UnicodeError as error:
            raise CognetiError(f"{code.shown(path)} is not UTF-8 text") from error
        text = prose.CODE_SPAN.sub("", prose.without_code_blocks(texts[path]))
        folder = posixpath.dirname(path)
        waiting += (posixpath.join(folder, name) for name in _IMPORT.findall(text))
    return texts
