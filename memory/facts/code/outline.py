from typing import NamedTuple

import msgspec

# Part of each stored outline's key. Raise it when a change here would outline a file differently.
VERSION = 1


class Name(NamedTuple):
    text: str
    line: int
    note: str = ""  # For a symbol, "function" or "type". For a package, its version or INDIRECT.


INDIRECT = "indirect"


class Outline(msgspec.Struct, weakref=True, omit_defaults=True):
    """The names and code found in one file. Its texts keep the file's line numbers."""

    code: str = ""  # Without comments.
    bare: str = ""  # Without comments, strings and imports.
    imports: list[Name] = []
    symbols: list[Name] = []
    env: list[Name] = []
    packages: list[Name] = []
    parsed: bool = False  # A parser understood all of it, so what the lists lack is not there.
    readable: bool = True
