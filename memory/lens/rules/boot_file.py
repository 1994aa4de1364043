"""Keeps the lens between two markers in a file that an agent reads when it starts."""

import re
import stat
from pathlib import Path

from monitor.lib.errors import CognetiError
from monitor.lib.files import write_atomically
from monitor.lib.prose import code_blocks

START, END = "<!-- LIVE_STATE_START -->", "<!-- LIVE_STATE_END -->"
# A marker in backticks is only being talked about, and a stray one must not swallow what follows.
_BLOCK = re.compile(rf"(?<!`){START}(?:(?!{START}).)*?(?<!`){END}", re.DOTALL)


def with_lens(document: str, lens: str) -> str:
    """A lens quotes its entries, so it never holds a marker."""
    newline = "\r\n" if "\r\n" in document else "\n"
    block = newline.join([START, *lens.splitlines(), END])
    # After a fence that is never closed, the lens is at the end and must be found again.
    examples = [each for each in code_blocks(document) if each.is_closed]
    for found in _BLOCK.finditer(document):
        line = document.count("\n", 0, found.start())
        if not any(line in each.lines for each in examples):
            return document[: found.start()] + block + document[found.end() :]
    gap = newline * (bool(document) + (document[-1:] not in ("", "\n")))
    return document + gap + block + newline


def write_lens(path: Path, lens: str) -> None:
    target = path.resolve()  # A link stays a link.
    try:
        document = target.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise CognetiError(f"{path} is not UTF-8, so it was left as it is") from error
    if (updated := with_lens(document, lens)) != document:
        write_atomically(target, updated, stat.S_IMODE(target.stat().st_mode))
