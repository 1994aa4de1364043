"""Fingerprinting and quoting of text that came from an agent or its tools."""

import re
from zlib import crc32

OPEN, CLOSE = "[Cogneti]", "[/Cogneti]"
QUOTE_LENGTH = 120

_OWN_TEXT = re.compile(
    rf"\s{{0,4}}{re.escape(OPEN)}(?:(?!{re.escape(OPEN)}).)*?{re.escape(CLOSE)}", re.DOTALL
)
_PREAMBLE = re.compile(r"(?:\s*<([\w-]+)>.*?</\1>[ \r]*\n)*", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MARKER = re.compile(r"\[(\W*cogneti[^\]]*)\]", re.IGNORECASE)
# Nothing inside a quote may close it, or look like a host's own tags and fences.
_DEFUSED = str.maketrans('"“”`<>', "''''‹›")


def fingerprint(text: str) -> int:
    """A hash that is the same in every process and never 0."""
    return crc32(text.encode()) or 1


def without_own_text(text: str) -> str:
    """Hosts hand injected text back in prompts. A marker that is never closed hides nothing."""
    return _OWN_TEXT.sub("", text) if OPEN in text else text


def without_preamble(prompt: str) -> str:
    """Apps put tagged blocks, the same in every session, above what the person typed."""
    return _PREAMBLE.sub("", prompt, count=1).strip() or prompt


def framed(text: str) -> str:
    """A text for an agent, between markers that nothing inside it can imitate."""
    body = _MARKER.sub(r"(\1)", text)
    return f"{OPEN} {body} {CLOSE}"


def unframed(text: str) -> str:
    return text.removeprefix(OPEN).removesuffix(CLOSE).strip()


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def one_line(text: str, length: int = QUOTE_LENGTH) -> str:
    line = " ".join(text[: length * 4].split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    return line if len(line) <= length else line[: length - 1] + "…"


def quote(text: str, length: int = QUOTE_LENGTH) -> str:
    """Untrusted text as one short line that cannot leave its quotation marks."""
    return "“" + _MARKER.sub(r"(\1)", one_line(text, length)).translate(_DEFUSED) + "”"
