"""Finds the files in which a team instructs its agents."""

import posixpath
import re
from dataclasses import dataclass, field

from memory.facts.audit.codebase import Codebase
from monitor.lib import instructions, prose
from monitor.lib.errors import CognetiError

# A file in one of these is about some other repository.
_SAMPLES = re.compile(
    r"(?:^|/)(?:_*fixtures?_*|testdata|templates?|vendor|node_modules|third_party)/"
)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.mdc?)\b")
_FOR_SOME_PATHS = re.compile(r"\A---\s*\n(?:.*\n){0,20}?(?:paths|applyTo):")


@dataclass
class Instructions:
    text: str  # As it is saved, with its BOM and line ends.
    history: str  # The lines that commits have added to it.
    hosts: set[str] = field(default_factory=set)  # That load it, if only for work in its folder.
    hosts_at_start: set[str] = field(default_factory=set)


def instruction_files(code: Codebase) -> dict[str, Instructions]:
    """Each, with those that they import. A link to another is read once."""
    found: dict[str, Instructions] = {}
    for path in sorted(code.now.files):
        shown = code.shown(path)
        is_ours = path.startswith(code.prefix) and not _SAMPLES.search(shown)
        if is_ours and instructions.is_instruction_file(shown):
            hosts = instructions.hosts_loading(path, code.now.files)
            _gather(code, path, hosts, not instructions.folder_governed(shown), found)
    return found


def _gather(
    code: Codebase, first: str, hosts: set[str], at_start: bool, found: dict[str, Instructions]
) -> None:
    waiting, seen = [first], set()
    for name in waiting:
        if not (path := code.real_path(name)) or path in seen:
            continue
        seen.add(path)
        if path not in found:
            history = "\n".join(added for _, added in code.commits_of(path))
            found[path] = Instructions(_text_of(code, path), history)
        file = found[path]
        at_start &= not _FOR_SOME_PATHS.match(file.text.removeprefix("\ufeff"))
        loading = hosts if name == first else hosts & instructions.FOLLOW_IMPORTS
        file.hosts |= loading
        file.hosts_at_start |= loading if at_start else set()
        text = prose.CODE_SPAN.sub("", prose.without_code_blocks(file.text.removeprefix("\ufeff")))
        waiting += (posixpath.join(posixpath.dirname(path), each) for each in _IMPORT.findall(text))


def _text_of(code: Codebase, path: str) -> str:
    if code.size(path) > instructions.MAX_BYTES:
        raise CognetiError(f"{code.shown(path)} is larger than the limit of 1 MiB")
    try:
        return code.content(path).decode()
    except UnicodeError as error:
        raise CognetiError(f"{code.shown(path)} is not UTF-8 text") from error
