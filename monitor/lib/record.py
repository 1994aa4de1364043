"""Typed access to JSON that someone else wrote."""

import json
from datetime import UTC, datetime
from typing import Any

from monitor.lib.errors import CognetiError

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 10**11
_TRUE = ("true", "1")


class Record:
    """A JSON object. Each getter takes dotted paths, and reads the first that has a value."""

    def __init__(self, fields: Any, name: str = "a record") -> None:
        if not isinstance(fields, dict):
            raise CognetiError(f"{name} must be a JSON object")
        self.fields: dict[str, Any] = fields

    def __bool__(self) -> bool:
        return bool(self.fields)

    def get(self, *paths: str) -> Any:
        return self._first(paths)

    def text(self, *paths: str) -> str:
        value = self._first(paths)
        return value if type(value) is str else _as_text(value, paths[0])

    def keyword(self, *paths: str) -> str:
        value = self._first(paths)
        return (value if type(value) is str else _as_text(value, paths[0])).strip().lower()

    def count(self, *paths: str) -> int:
        try:
            return int(float(self._first(paths) or 0))
        except (TypeError, ValueError, OverflowError) as error:
            raise CognetiError(f"`{paths[0]}` must be a number") from error

    def flag(self, *paths: str) -> bool | None:
        value = self._first(paths)
        return value if value is None or type(value) is bool else self.keyword(*paths) in _TRUE

    def exited_well(self, *paths: str) -> bool | None:
        return None if self.get(*paths) is None else self.count(*paths) == 0

    def time(self, *paths: str) -> str | None:
        """ISO 8601, from that or from Unix time in seconds or milliseconds."""
        if ":" in (text := self.text(*paths)):
            return text
        try:
            number = float(text)
            seconds = number / 1000 if number >= _MILLISECONDS_FROM else number
            return datetime.fromtimestamp(seconds, UTC).isoformat()
        except (ValueError, OverflowError, OSError):
            return text or None

    def record(self, *paths: str) -> "Record":
        return Record(self._first(paths) or {}, f"`{paths[0]}`")

    def items(self, *paths: str) -> list[Any]:
        if not isinstance(value := self.get(*paths) or [], list):
            raise CognetiError(f"`{paths[0]}` must be a list")
        return value

    def records(self, *paths: str) -> list["Record"]:
        return [Record(item, f"an item of `{paths[0]}`") for item in self.items(*paths)]

    def blocks(self, *paths: str) -> list["Record"]:
        """Content, which every model API gives either as text or as a list of typed blocks."""
        value = self._first(paths) or []
        return [
            Record(item if isinstance(item, dict) else {"type": "text", "text": str(item)})
            for item in (value if isinstance(value, list) else [value])
        ]

    def prose(self, *paths: str) -> str:
        """The text of content, without its images, reasoning and calls."""
        if type(value := self._first(paths)) is str:
            return value
        blocks = [each for each in self.blocks(*paths) if each.keyword("type") != "reasoning"]
        return "\n".join(filter(None, [block.text("text") for block in blocks]))

    def output(self, *paths: str) -> Any:
        """A tool's result: its text, or all of it if it shows more, so that two images differ."""
        if type(value := self._first(paths)) is str:
            return value
        has_image = any("image" in block.keyword("type") for block in self.blocks(*paths))
        return ("" if has_image else self.prose(*paths)) or value or ""

    def _first(self, paths: tuple[str, ...]) -> Any:
        for path in paths:
            value = _nested(self.fields, path) if "." in path else self.fields.get(path)
            if value is not None and value != "":
                return value
        return None


def _nested(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _as_text(value: Any, name: str) -> str:
    if value is None:
        return ""
    if isinstance(value, dict | list):
        raise CognetiError(f"`{name}` must be text")
    return str(value)


def unpacked(value: Any) -> Any:
    """Arguments and messages often come as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
