"""The files in which a team instructs its agents, and which host loads each by itself."""

import re
from collections.abc import Collection
from typing import NamedTuple
from zlib import crc32

MAX_BYTES = 1 << 20
# Each name may stand in any folder, and then applies to the work there.
_HOSTS = {
    r"(?i:(?:\.claude/)?claude(?:\.local)?\.md)": {"claude-code", "copilot", "opencode"},
    r"(?i:agents\.md)": {"codex", "copilot", "openclaw", "opencode"},
    r"(?i:agents\.override\.md)": {"codex"},
    r"(?i:gemini\.md)": {"gemini-cli", "copilot"},
    r"\.claude/rules/.+\.md": {"claude-code"},
    r"\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md": {"copilot"},
    r"MEMORY\.md": {"openclaw"},
    r"(?i:agent\.md)|\.cursorrules|\.cursor/rules/.+\.mdc?": set[str](),
}
_NAME = re.compile("(?:^|/)(?:" + "|".join(f"({name})" for name in _HOSTS) + ")$")
FOLLOW_IMPORTS = frozenset({"claude-code", "gemini-cli"})


class Loaded(NamedTuple):
    """A file in a session's context, by its `line_marks`."""

    path: str
    lines: set[int]
    lines_ever: set[int]  # With those that it has lost.


def is_instruction_file(path: str) -> bool:
    return bool(_NAME.search(path))


def folder_governed(path: str) -> str:
    """Empty for the whole repository."""
    return _NAME.sub("", path)


def hosts_loading(path: str, others: Collection[str] = ()) -> set[str]:
    """`others` are the repository's other files."""
    if not (found := _NAME.search(path)) or not found.lastindex:
        return set()
    hosts = [*_HOSTS.values()][found.lastindex - 1]
    rival = f"{folder_governed(path)}/AGENTS.md".removeprefix("/")
    # To OpenCode, CLAUDE.md is only a fallback.
    return hosts - {"opencode"} if rival != path and rival in others else {*hosts}


def line_marks(text: str) -> set[int]:
    """A number for each line that is not blank, whatever its spacing."""
    lines = (" ".join(line.split()) for line in text.replace("\ufeff", "").splitlines())
    return {crc32(line.encode(errors="replace")) for line in lines if line}
