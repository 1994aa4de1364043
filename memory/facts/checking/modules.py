"""Looks for imports and for packages."""

import re
import sys
from functools import lru_cache

from memory.facts.checking.anchors import Sense
from memory.facts.checking.libraries import is_library, spellings
from memory.facts.checking.search import UNPARSED, Match, Matches, Search, unparsed
from memory.facts.checking.snapshot import File
from memory.facts.code.formats import MANIFESTS, SOURCES
from memory.facts.code.outline import INDIRECT, Name

Path = tuple[str, ...]
_RELATIVE = (".", "crate::", "super::", "self::")
_VERSIONED = re.compile(r"(.+?)(?:\[.*\])?(?:\s*(?:[<>=!~^]=?|(?<=\w)@| v?(?=\d))\s*(.*))?")
_LOOSE = "The code names it, though not in an import or a manifest."


def find_import(search: Search) -> Matches:
    anchor = search.anchor
    names = spellings(anchor.value)
    yield from _imports(search, names)
    last = re.split(r"[./:#]+", anchor.value.strip("./:#*"))[-1]
    yield from search.mentions(last, UNPARSED, lambda f: unparsed(f) and _may_import(f))
    if anchor.sense == Sense.USED:
        yield from _loose_mentions(search, names)


def find_package(search: Search) -> Matches:
    anchor = search.anchor
    parts = _VERSIONED.fullmatch(anchor.value)
    name, version = parts.groups("") if parts else (anchor.value, "")
    names = spellings(name)
    for file in search.files(MANIFESTS):
        for package in file.outline.packages:
            if (doubt := _package_doubt(package, name, version)) is not None:
                yield Match(file.path, package.line, doubt)
    in_source = anchor.scope and not any(search.files(MANIFESTS))
    for found in _imports(search, names):
        yield found if in_source else found._replace(doubt="It is imported, but not declared.")
    yield from search.mentions(name, UNPARSED, unparsed)
    if anchor.guessed:
        yield from _loose_mentions(search, names)


def _imports(search: Search, names: set[str]) -> Matches:
    wanted = {path for name in names if (path := _segments(name))}
    for file in search.files(SOURCES):
        for imported in file.outline.imports:
            for path in wanted:
                if (doubt := _import_doubt(path, imported, file)) is not None:
                    yield Match(file.path, imported.line, doubt)


def _import_doubt(wanted: Path, imported: Name, file: File) -> str | None:
    """None if the import is of something else, and empty if it is surely the wanted one."""
    have = _segments(imported.text)
    if have[: len(wanted)] == wanted:
        return "The path is used with no import." if imported.note and len(wanted) > 1 else ""
    if imported.note:
        return None
    if have[-1:] == ("*",) and len(have) > 1 and wanted[: len(have) - 1] == have[:-1]:
        return "A wildcard import may bring it in."
    relative = imported.text.startswith(_RELATIVE)
    if wanted[-1] not in have:
        return None
    if _contains(have, wanted):
        # `starlette.requests` is not `requests`, whereas `mcp.server.fastmcp` is `fastmcp`.
        taken = is_library(wanted[0]) or (
            file.format == "python" and wanted[0] in sys.stdlib_module_names
        )
        namesake = taken and len(wanted) == 1 and file.format not in ("go", "java")
        return f"Only {imported.text} is imported, which may be another thing." if namesake else ""
    if not relative:
        return None
    return (
        ""
        if _contains(_absolute(imported.text, file.path), wanted)
        else "A relative import may be it."
    )


def _absolute(relative: str, path: str) -> Path:
    up = relative.count("../") if "/" in relative else len(relative) - len(relative.lstrip(".")) - 1
    return _segments("/".join(path.split("/")[: -1 - max(up, 0)])) + _segments(relative)


def _package_doubt(package: Name, name: str, version: str) -> str | None:
    have, wanted = _words(package.text), _words(name)
    # Go modules and Maven artifacts go by the end of their names.
    short = re.split("[/:]", re.sub(r"[/.]v\d+$", "", package.text))
    known_as = {have, *(_words("/".join(short[at:])) for at in range(len(short)))}
    if package.text.startswith("@"):
        known_as = {have}
    if wanted in known_as:
        if package.note == INDIRECT:
            return "It is only an indirect dependency."
        exact = re.search(rf"(?<![\d.]){re.escape(version)}(?!\d)", package.note)
        return "" if not version or exact else "It is declared, but not plainly in that version."
    squeezed = "".join(have)
    for other in map(_words, spellings(name)):
        if other and (
            _contains(have, other) or (len(other[0]) > 3 and squeezed.startswith("".join(other)))
        ):
            return f"Only {package.text} is declared, which may or may not be it."
    return None


def _loose_mentions(search: Search, names: set[str]) -> Matches:
    for name in names:
        yield from search.mentions(name, _LOOSE, lambda _: True, rf"(?<![a-z]){re.escape(name)}")
        if any(name.lower() in each for each in search.snapshot.names) and not search.anchor.scope:
            yield Match("", None, "A file or folder is named after it.")


def _may_import(file: File) -> bool:
    """Data and configuration import nothing."""
    data = (".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".xml", ".csv", ".css")
    return not file.path.endswith(data)


@lru_cache(maxsize=100_000)
def _segments(name: str) -> Path:
    name = re.sub(r"^node:|\.(?:[cm]?[jt]sx?|py)(?=#|$)(?<!^\.py)", "", name.lower()).replace(
        "-", "_"
    )
    return tuple(filter(None, re.split(r"[./:#\s]+", name)))


@lru_cache(maxsize=100_000)
def _words(name: str) -> Path:
    return tuple(re.findall(r"[^\W_]+", name.lower()))


def _contains(whole: Path, part: Path) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole)))
