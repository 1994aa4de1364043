"""Makes any JSON value safe to store: no secrets, no NUL, no lone surrogates, bounded size."""

import json
import math
import re
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from monitor import limits
from monitor.cleaning.redaction import REDACTED, names_a_secret, redact
from monitor.errors import CognetiError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SHORT_KEY = 50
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
    if len(text) <= limits.TEXT_LENGTH:
        text = redact(storable(text))
        if len(text) <= limits.TEXT_LENGTH:
            return text
    head = redact(storable(text[: _KEPT + _MARGIN]))[:_KEPT]
    tail = redact(storable(text[-_KEPT - _MARGIN :]))[-_KEPT:]
    middle = text[_KEPT:-_KEPT]
    digest = blake2b(middle.encode(errors="replace"), digest_size=4).hexdigest()
    return redact(f"{head}\n[... cut {len(middle)} chars {digest} ...]\n{tail}")


def clean_value(value: Any) -> Any:
    if isinstance(value, str):
        return clean_text(value)
    return value if isinstance(value, int) else _clean(value, depth=1)[0]


def _clean_key(key: str) -> tuple[str, bool]:
    """The key as stored, and whether it names a secret."""
    return clean_text(key), names_a_secret(key)


_clean_short_key = lru_cache(maxsize=1024)(_clean_key)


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
            name, sensitive = (_clean_short_key if len(key) < _SHORT_KEY else _clean_key)(key)
            secret = sensitive and isinstance(item, str) and item
            cleaned[name], size = _clean(REDACTED if secret else item, depth + 1)
            length += len(name) + size
    else:
        for item in value:
            kept, size = _clean(item, depth + 1)
            items.append(kept)
            length += size
    result = cleaned if isinstance(value, dict) else items
    if length > limits.VALUE_LENGTH:
        return _clean(json.dumps(result, ensure_ascii=False), depth)
    return result, length
