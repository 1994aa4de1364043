"""Checks and redacts text before a memory stores it."""

from monitor.cleaning.redaction import redact
from monitor.cleaning.values import storable
from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError

TEXT_LENGTH = 10_000
NAME_LENGTH = 200


def clean(text: str, field: str = "text", *, required: bool = True) -> str:
    if len(text) > TEXT_LENGTH:
        raise CognetiError(f"`{field}` is longer than the limit of {TEXT_LENGTH:,} characters")
    if not (text := redact(storable(text)).strip()) and required:
        raise CognetiError(f"`{field}` must not be blank")
    return text


def clean_name(name: str) -> str:
    """Cleans an agent's or domain's name as ingest does, so that the two compare equal."""
    return one_line(redact(storable(name[: 4 * NAME_LENGTH])), NAME_LENGTH)
