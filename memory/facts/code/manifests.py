"""The dependencies that a manifest declares."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from memory.facts.code.outline import INDIRECT, Name

Declared = Iterator[tuple[str, str]]  # A name, and what is said of its version.

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[.*?\])?\s*($|[<>=!~@;(\\ ].*)")
_TOML_LISTS = re.compile(r"(?:.+[-_])?dependencies|dependency-groups|requires|(?:dev-)?packages")
_COORDINATES = re.compile(r"""["']([\w.-]+:[\w.-]+)(?::([^"'\n]*))?["']""")
_GRADLE_MAP = re.compile(r"""group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)""")


def declared(text: str, code: str, file_format: str) -> list[Name] | None:
    """None if the manifest is damaged. `code` is its text without comments."""
    try:
        found = dict(_READERS[file_format](code if file_format in ("gradle", "pom.xml") else text))
    except (ValueError, SyntaxError, AttributeError, TypeError, RecursionError, configparser.Error):
        return None
    return [Name(name, _line_of(name, code), version) for name, version in found.items()]


def _line_of(name: str, code: str) -> int:
    artifact = re.escape(name.rpartition(":")[2])
    start = max(code.lower().find("dependenc"), 0)
    pattern = re.compile(rf"(?<![\w./-]){artifact}(?![\w./-])")
    found = pattern.search(code, start) or pattern.search(code)
    return code.count("\n", 0, found.start()) + 1 if found else 1


def _requirements(text: str) -> Declared:
    for line in text.splitlines():
        if egg := re.search(r"^[^#]+#egg=([\w.-]+)", line):
            yield egg[1], ""
        elif found := _REQUIREMENT.fullmatch(line.partition("#")[0].rstrip()):
            yield found[1], found[2]


def _toml(text: str) -> Declared:
    document = tomllib.loads(text)
    for library in document.get("libraries", {}).values():  # A Gradle version catalog.
        module = library if isinstance(library, str) else library.get("module")
        yield (
            ":".join((module or f"{library.get('group')}:{library.get('name')}").split(":")[:2]),
            "",
        )
    yield from _toml_tables(document, top=True)


def _toml_tables(table: dict[str, Any], top: bool = False) -> Declared:
    for key, value in table.items():
        if _TOML_LISTS.fullmatch(key) and (top or "packages" not in key):
            yield from _toml_entries(value)
        elif isinstance(value, dict):
            yield from _toml_tables(value)


def _toml_entries(entries: Any) -> Declared:
    if isinstance(entries, list):
        yield from _requirements("\n".join(each for each in entries if isinstance(each, str)))
    elif isinstance(entries, dict):
        for name, value in entries.items():
            if isinstance(value, list) and not any(map(_is_constraint, value)):
                yield from _toml_entries(value)  # A named group.
            elif isinstance(value, dict):
                for each in {name, str(value.get("package", name))}:
                    yield each, str(value.get("version", ""))
            else:
                yield name, str(value)


def _is_constraint(item: Any) -> bool:
    """Poetry lists several for one package."""
    return isinstance(item, dict) and "version" in item


def _setup_cfg(text: str) -> Declared:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(text)
    for section in config.sections():
        for key, value in config[section].items():
            if section == "options.extras_require" or key.endswith(("_requires", "_require")):
                yield from _requirements(value)


def _setup_py(text: str) -> Declared:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.keyword | ast.Assign):
            name = node.arg if isinstance(node, ast.keyword) else ast.unparse(node.targets[0])
            if re.search("require|deps", name or "", re.IGNORECASE):
                lists = (e for e in ast.walk(node.value) if isinstance(e, ast.List | ast.Tuple))
                items = (item for each in lists for item in each.elts)
                texts = (str(item.value) for item in items if isinstance(item, ast.Constant))
                yield from _requirements("\n".join(texts))


def _package_json(text: str) -> Declared:
    for key, entries in json.loads(text).items():
        if key.lower().endswith("dependencies") and isinstance(entries, dict):
            yield from ((name, str(version)) for name, version in entries.items())


def _go_mod(text: str) -> Declared:
    for block in re.findall(r"^require\s*(\(.*?^\)|[^\n]*)", text, re.DOTALL | re.MULTILINE):
        for name, version, rest in re.findall(r"^[ \t]*(\w\S*)[ \t]+(v\S+)(.*)", block, re.M):
            yield name, INDIRECT if "// indirect" in rest else version


def _pom(code: str) -> Declared:
    if "</project>" not in code:
        raise ValueError("the file is cut short")
    code = re.sub(r"<exclusions>.*?</exclusions>", "", code, flags=re.DOTALL)
    for _, body in re.findall(r"<(dependency|parent|plugin)>(.*?)</\1>", code, re.DOTALL):
        tags = dict(reversed(re.findall(r"<(\w+)>\s*([^<\s]+)\s*</\1>", body)))
        yield f"{tags.get('groupId', '')}:{tags.get('artifactId', '')}", tags.get("version", "")


def _gradle(code: str) -> Declared:
    yield from _COORDINATES.findall(code)
    yield from ((f"{group}:{name}", "") for group, name in _GRADLE_MAP.findall(code))


_READERS: dict[str, Callable[[str], Declared]] = {
    "toml manifest": _toml,
    "requirements": _requirements,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "package.json": _package_json,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "gradle": _gradle,
}
