"""Makes any JSON value safe to store: no secrets, no NUL, no lone surrogates, bounded size."""

import json
import math
import re
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from monitor.cleaning.looks import REDACTED, Naming, is_secret, naming
from monitor.cleaning.redaction import redact
from monitor.lib import limits
from monitor.lib.errors import CognetiError

CUT = "[... cut"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SHORT = 200
_LONGEST_ID = 500
# In a form's field or a setting, one of these holds the value, and another key says what it is.
_CONTENTS = ("value", "Value", "text")
_LABELS = ("name", "Name", "key", "element", "label", "selector", "field", "placeholder")
_KEPT = 3000
# Redacted along with each kept end, so that a cut cannot leave half of a secret behind.
_MARGIN = 8000
# Postgres prints larger floats as integers, which would not replay the same.
_EXACT_NUMBERS = 10**15


def storable(text: str) -> str:
    if text.isascii() and "\x00" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def clean_text(text: str) -> str:
    if len(text) < _SHORT:
        return _clean_short(text)
    if len(text) <= limits.TEXT_LENGTH:
        text = redact(storable(text))
        if len(text) <= limits.TEXT_LENGTH:
            return text
    head = redact(storable(text[: _KEPT + _MARGIN]))[:_KEPT]
    tail = redact(storable(text[-_KEPT - _MARGIN :]))[-_KEPT:]
    middle = text[_KEPT:-_KEPT]
    digest = blake2b(middle.encode(errors="replace"), digest_size=4).hexdigest()
    return redact(f"{head}\n{CUT} {len(middle)} chars {digest} ...]\n{tail}")


def clean_id(text: str) -> str:
    """Like `clean_text`, for a text that is expected to look random."""
    if len(text) < _SHORT:
        return _clean_short(text, is_id=True)
    return redact(storable(text), is_id=True) if len(text) < _LONGEST_ID else clean_text(text)


@lru_cache(maxsize=2048)
def _clean_short(text: str, *, is_id: bool = False) -> str:
    """Most short texts are keys, names and paths, which come again and again."""
    return redact(storable(text), is_id=is_id)


def clean_value(value: Any) -> Any:
    if isinstance(value, str):
        return clean_text(value)
    return value if isinstance(value, int) else _clean(value, depth=1)[0]


def _clean_field(fields: dict[str, Any], key: str, text: str) -> str:
    kind = naming(key[-80:])
    if kind >= Naming.SUSPECT and is_secret(key, text):
        return REDACTED
    if key in _CONTENTS:
        labels = [fields[each][:200] for each in _LABELS if isinstance(fields.get(each), str)]
        words = [word for label in labels for word in re.findall(r"\w+", label)]
        if any(is_secret(name, text) for name in (*labels, *words)):
            return REDACTED
    return clean_id(text) if kind == Naming.HARMLESS else clean_text(text)


def _without_secret_arguments(items: list[Any]) -> list[Any]:
    """A command may come as a list of words, in which a secret is told by its neighbours."""
    if not (1 < len(items) < 200 and all(isinstance(item, str) for item in items)):
        return items
    words = [item if re.fullmatch(r"\S{1,400}", item) else "…" for item in items]
    redacted = redact(storable(" ".join(words))).split(" ")
    if len(redacted) != len(items):
        return items
    return [new if REDACTED in new else old for old, new in zip(items, redacted, strict=True)]


def _clean(value: Any, depth: int) -> tuple[Any, int]:
    """The cleaned value, and roughly its length as JSON."""
    if isinstance(value, str):
        text = clean_text(value)
        return text, len(text) + 2
    if isinstance(value, float) and not (math.isfinite(value) and abs(value) < _EXACT_NUMBERS):
        return _clean(str(value), depth)
    if not isinstance(value, dict | list):
        return value, 8
    if depth >= limits.JSON_DEPTH:
        raise CognetiError(f"JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels")

    cleaned: dict[str, Any] = {}
    items: list[Any] = []
    length = 2
    if isinstance(value, dict):
        for key, item in value.items():
            name = clean_text(key)
            if isinstance(item, str):
                cleaned[name] = _clean_field(value, key, item)
                size = len(cleaned[name]) + 2
            else:
                cleaned[name], size = _clean(item, depth + 1)
            length += len(name) + size
    else:
        for item in _without_secret_arguments(value):
            kept, size = _clean(item, depth + 1)
            items.append(kept)
            length += size
    result = cleaned if isinstance(value, dict) else items
    if length > limits.VALUE_LENGTH:
        return _clean(json.dumps(result, ensure_ascii=False), depth)
    return result, length
