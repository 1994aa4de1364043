"""Reads and changes a host's settings file, keeping all that is not ours."""

import json
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any, Literal

import json5
import msgspec
import tomlkit

from monitor.hosts.json_text import rewritten
from monitor.lib.errors import CognetiError

Syntax = Literal["json", "json5", "toml"]
_PARSERS: dict[Syntax, Callable[[str], Any]] = {
    "json": json.loads,
    "json5": json5.loads,
    "toml": tomlkit.parse,
}


class Setting(msgspec.Struct, frozen=True):
    keys: tuple[str, ...]
    value: Any
    is_item: bool = False  # The value is one item of the list at `keys`.

    @property
    def slot(self) -> str:
        """Equal for settings that would overwrite each other."""
        return json.dumps([self.keys, self.value if self.is_item else None], sort_keys=True)


def read_text(path: Path) -> str | None:
    try:
        return path.read_bytes().decode() if path.exists() else None
    except UnicodeError as error:
        raise CognetiError(f"{path} is not UTF-8; save it as that and try again") from error


class Document:
    def __init__(self, path: Path, syntax: Syntax, text: str | None) -> None:
        self.path, self.syntax = path, syntax
        self._text = (text or "").removeprefix("\ufeff")
        try:
            self.data: Any = _PARSERS[syntax](self._text) if self._text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise CognetiError(f"{path} is not valid ({error}); mend it and try again") from error

    @classmethod
    def load(cls, path: Path, syntax: Syntax) -> "Document":
        return cls(path, syntax, read_text(path))

    def get(self, *keys: str) -> Any:
        value = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value.unwrap() if hasattr(value, "unwrap") else value

    def has(self, setting: Setting) -> bool:
        found = self.get(*setting.keys)
        if setting.is_item:
            return isinstance(found, list) and setting.value in found
        return bool(found == setting.value)

    def add(self, setting: Setting) -> None:
        if self.has(setting):
            return
        parent, name = self._parent(setting.keys), setting.keys[-1]
        if not setting.is_item:
            parent[name] = setting.value
        elif isinstance(items := parent.setdefault(name, []), list):
            items.append(setting.value)
        else:
            raise CognetiError(f"{self.path}: {'.'.join(setting.keys)} should be a list")

    def remove(self, setting: Setting, original: "Document") -> None:
        """Also removes the containers that this leaves empty, unless the original had them."""
        keys = setting.keys
        if self.has(setting) and setting.is_item:
            self._parent(keys)[keys[-1]].remove(setting.value)
        elif not setting.is_item and self.get(*keys) is not None:
            del self._parent(keys)[keys[-1]]
        for path in (keys[:length] for length in range(len(keys), 0, -1)):
            if self.get(*path) in ({}, []) and original.get(*path) is None:
                del self._parent(path)[path[-1]]

    def text(self) -> str:
        if self.syntax == "toml":
            return tomlkit.dumps(self.data)
        text = self._text if self._text.strip() else "{}\n"
        return rewritten(text, _PARSERS[self.syntax](text), self.data)

    def _parent(self, keys: Sequence[str]) -> MutableMapping[str, Any]:
        table = self.data
        for depth, key in enumerate(keys):
            if not isinstance(table, MutableMapping):
                name = ".".join(keys[:depth]) or "the whole"
                raise CognetiError(f"{self.path}: {name} should be an object")
            if depth < len(keys) - 1:
                if table.get(key) is None:
                    table[key] = tomlkit.table() if self.syntax == "toml" else {}
                table = table[key]
        parent: MutableMapping[str, Any] = table
        return parent
