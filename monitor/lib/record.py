"""Typed access to JSON that someone else wrote."""

import json
from datetime import UTC, datetime
from typing import Any

from monitor.lib.errors import CognetiError

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 10**11


class Record:
    """A JSON object. Each getter takes dotted paths, and reads the first that has a value."""

    def __init__(self, fields: Any, name: str = "a record") -> None:
        if not isinstance(fields, dict):
            raise CognetiError(f"{name} must be a JSON object")
        self.fields: dict[str, Any] = fields

    def __bool__(self) -> bool:
        return bool(self.fields)

    def get(self, *paths: str) -> Any:
        for path in paths:
            value: Any = self.fields
            for key in path.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None and value != "":
                return value
        return None

    def text(self, *paths: str) -> str:
        value = self.get(*paths)
        if isinstance(value, dict | list):
            raise CognetiError(f"`{paths[0]}` must be text")
        return "" if value is None else str(value)

    def keyword(self, *paths: str) -> str:
        return self.text(*paths).strip().lower()

    def count(self, *paths: str) -> int:
        try:
            return int(float(self.get(*paths) or 0))
        except (TypeError, ValueError, OverflowError) as error:
            raise CognetiError(f"`{paths[0]}` must be a number") from error

    def flag(self, *paths: str) -> bool | None:
        return None if self.get(*paths) is None else self.keyword(*paths) in ("true", "1")

    def exited_well(self, *paths: str) -> bool | None:
        return None if self.get(*paths) is None else self.count(*paths) == 0

    def time(self, *paths: str) -> str | None:
        """ISO 8601, from that or from Unix time in seconds or milliseconds."""
        text = self.text(*paths)
        try:
            number = float(text)
            seconds = number / 1000 if number >= _MILLISECONDS_FROM else number
            return datetime.fromtimestamp(seconds, UTC).isoformat()
        except (ValueError, OverflowError, OSError):
            return text or None

    def record(self, *paths: str) -> "Record":
        return Record(self.get(*paths) or {}, f"`{paths[0]}`")

    def items(self, *paths: str) -> list[Any]:
        if not isinstance(value := self.get(*paths) or [], list):
            raise CognetiError(f"`{paths[0]}` must be a list")
        return value

    def records(self, *paths: str) -> list["Record"]:
        return [Record(item, f"an item of `{paths[0]}`") for item in self.items(*paths)]

    def blocks(self, *paths: str) -> list["Record"]:
        """Content, which every model API gives either as text or as a list of typed blocks."""
        value = self.get(*paths) or []
        return [
            Record(item if isinstance(item, dict) else {"type": "text", "text": str(item)})
            for item in (value if isinstance(value, list) else [value])
        ]

    def prose(self, *paths: str) -> str:
        """The text of content, without its images, reasoning and calls."""
        blocks = (each for each in self.blocks(*paths) if each.keyword("type") != "reasoning")
        return "\n".join(filter(None, (block.text("text") for block in blocks)))

    def output(self, *paths: str) -> Any:
        """A tool's result: its text, or all of it if it shows more, so that two images differ."""
        has_image = any("image" in block.keyword("type") for block in self.blocks(*paths))
        return ("" if has_image else self.prose(*paths)) or self.get(*paths) or ""


def unpacked(value: Any) -> Any:
    """Arguments and messages often come as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
