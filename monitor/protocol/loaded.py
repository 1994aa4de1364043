"""Takes out of a protocol what the session's host has loaded from the repository by itself."""

import re
from typing import Any

from monitor.lib.instructions import Loaded, line_marks
from monitor.models import Session
from monitor.sessions.signals import instructions_asked

_LEADS_IN = re.compile(r"\A#+ .*\Z|[:：][*_]*\Z")


def without_loaded(text: str, session: Session) -> tuple[str, list[str]]:
    """The paragraphs that are news to the session, and the files that hold the others."""
    own, known, paths = line_marks(text), set[int](), list[str]()
    answers: list[Any] = instructions_asked.send(Session, session=session) if own else []
    files: list[Loaded] = [file for _, found in answers for file in found]
    for file in files:
        # In a copy of the file, a line that the team has since deleted is no longer their word.
        is_copy = 2 * len(own & file.lines) > min(len(own), len(file.lines))
        if is_copy:
            known |= file.lines_ever
            paths.append(file.path)
    if not paths:
        return text, []
    kept: list[str] = []
    next_is_kept = False
    for paragraph in reversed(re.split(r"\n\s*\n", text)):
        introduces = next_is_kept and bool(_LEADS_IN.search(paragraph.strip()))
        if next_is_kept := introduces or not line_marks(paragraph) <= known:
            kept.append(paragraph)
    return "\n\n".join(reversed(kept)), paths
