"""Looks for symbols, environment variables and literal text."""

import re

from memory.facts.checking.anchors import Sense
from memory.facts.checking.search import (
    UNPARSED,
    Match,
    Matches,
    Search,
    line_of,
    unparsed,
    word,
)
from memory.facts.checking.snapshot import File
from memory.facts.code.formats import DOCS, SOURCES, format_of

_DECLARES = r"\b(?:def|class|fn|func|function|struct|enum|trait|type|const|static|let|var|val)\s+"
_SETTINGS_CLASS = re.compile(
    r"BaseSettings|env_prefix|envconfig|AutomaticEnv|envy::|from_prefixed_env"
)
# What may stand for the `=` of a text anchor: `LIMIT: int = 5`, `limit := 5`, `"limit": 5`.
_ASSIGNS = r"""["']?\s*(?::[^=\n]{1,60}=|:=|[:=])\s*"""


def find_symbol(search: Search) -> Matches:
    anchor = search.anchor
    value = re.sub(rf"^{_DECLARES}|\(.*\)$|!$|^@", "", anchor.value)
    parts = re.split(r"\.|::|#", value)
    name = parts[-1]
    candidates = [file for file in search.files(SOURCES) if name in file.outline.code]
    for file in candidates:
        if anchor.sense == Sense.USED and (line := line_of(word(value), file.outline.bare)):
            yield Match(file.path, line)
        yield from _definitions(file, parts, anchor.sense)
    for file in candidates:
        yield from _possible_definitions(search, file, parts)
    if len(parts) > 1:
        heir = rf"\b{re.escape(parts[-2])}\b(?:<.*>)?(?:\(\w|\s+(?:extends|implements)\b)"
        doubt = f"{parts[-2]} may inherit it."
        yield from search.mentions(
            parts[-2], doubt, lambda _: True, rf"(?:class|interface)\s+{heir}"
        )
    if anchor.sense == Sense.USED or (anchor.guessed and not anchor.scope):
        doubt = "The name stands in the code, but not plainly as that symbol."
        yield from search.mentions(name, doubt, lambda _: True)
    yield from search.mentions(name, UNPARSED, unparsed)


def _definitions(file: File, parts: list[str], sense: Sense) -> Matches:
    module = [part for part in file.path.rpartition(".")[0].split("/") if part != "__init__"]
    for symbol in file.outline.symbols:
        if not symbol.text.endswith(parts[-1]):
            continue
        own = symbol.text.split(".")
        # Go and Java name a symbol after its folder, the others after its file.
        if any((before + own)[-len(parts) :] == parts for before in (module, module[:-1])):
            other = sense in (Sense.FUNCTION, Sense.TYPE) and symbol.note not in ("", sense)
            yield Match(file.path, symbol.line, f"It is a {symbol.note}." if other else "")
        elif len(parts) > 1 and own[-1] == parts[-1] and parts[-2][:1].islower():
            yield Match(file.path, symbol.line, f"{symbol.text} may be it.")


def _possible_definitions(search: Search, file: File, parts: list[str]) -> Matches:
    name = parts[-1]
    declared = rf"{_DECLARES}{word(name)}(?!\s*=\s*require\()"
    if len(parts) == 1 and (line := line_of(declared, file.outline.bare)):
        yield Match(file.path, line, "It is declared only locally, or inside a macro.")
    if search.anchor.scope:
        return
    for imported in file.outline.imports:
        path = re.split(r"[./:#]+", imported.text)
        if parts[0] in path and path[0] and path[0].lower() not in search.snapshot.names:
            yield Match(file.path, imported.line, "It belongs to another project.")


def find_env(search: Search) -> Matches:
    name = search.anchor.value.strip("${}")
    escaped = re.escape(name)
    configured = rf"(?m)(?:\$\{{?|^(?:ENV|ARG) +){escaped}\b|^[ \t-]*(?:export +)?{escaped}\s*[=:]"
    files = list(search.files())
    for file in files:
        yield from (Match(file.path, e.line) for e in file.outline.env if e.text == name)
    for file in files:
        code = file.outline.code
        if file.format == "hashes" and name in code and (line := line_of(configured, code)):
            yield Match(file.path, line)
        if file.format in SOURCES and (line := _read_by_constant(name, code)):
            yield Match(file.path, line)
        if file.format in SOURCES and _SETTINGS_CLASS.search(code):
            field = re.escape(name.rpartition("_")[2])
            if line := line_of(rf"(?i){field}\b", code):
                yield Match(file.path, line, "A settings class may read it.")
    doubt = "The name stands in the code, but is not plainly read from the environment."
    quoted = rf"""["'`]{escaped}["'`=]|\$\{{{escaped}\b|env\w*\)?\??\.{escaped}\b"""
    yield from search.mentions(name, doubt, lambda _: True, quoted)
    yield from search.mentions(name, UNPARSED, unparsed)


def _read_by_constant(name: str, code: str) -> int | None:
    """`const key = "PORT"`, and then `os.Getenv(key)`."""
    assigned = rf"""\b(\w+)(?::[^=\n]{{1,40}})?\s*:?=\s*["'`]{re.escape(name)}["'`]"""
    if name not in code or not (constant := re.search(assigned, code)):
        return None
    return line_of(rf"[Ee]nv(?:iron)?(?:\.get|::var(?:_os)?)?[(\[]\s*{constant[1]}\b", code)


def find_text(search: Search) -> Matches:
    """Spacing and the kind of quotes may differ, and a number must be whole."""
    value = search.anchor.value
    pieces = re.findall(r"\w+|[=!<>:]?=+|\S", value)
    pattern = ""
    for before, piece in zip(["", *pieces], pieces, strict=False):
        gap = r"\s+" if before[-1:].isalnum() and piece[0].isalnum() else r"\s*"
        known = {"=": _ASSIGNS, '"': "[\"'`]", "'": "[\"'`]"}
        pattern += (gap if before else "") + known.get(piece, re.escape(piece))
    if value[0].isdigit() or (search.anchor.guessed and value[0].isalnum()):
        pattern = rf"(?<![\w.]){pattern}" if value[0].isdigit() else rf"\b{pattern}"
    if search.anchor.guessed and value[-1].isalnum():
        pattern += r"(?:\.0+)?" if value[-1].isdigit() else ""
        pattern += r"(?!\w|\.\d|[ \t]*[-+*/<]+[ \t]*\w)"
    elif value[-1].isdigit():
        pattern += r"(?![\d_]|\.\d*[1-9])"
    longest = max(re.findall(r"\w+", value), key=len, default="")
    for file in search.files():
        if longest in file.outline.code and (line := line_of(pattern, file.outline.code)):
            yield Match(file.path, line)
    if search.anchor.scope and all(format_of(path) == DOCS for path in search.paths):
        yield Match(search.paths[0], None, "Docs are not evidence.")


def find_other_value(search: Search) -> Matches:
    """Where the name of an anchor `NAME = 5` is given another plain number or truth value."""
    name, _, value = search.anchor.value.partition(" = ")
    pattern = rf"(?m){word(name)}{_ASSIGNS}(-?\d[\d_.]*|[Tt]rue|[Ff]alse)[ \t,;]*$"
    for file in search.files():
        found = re.search(pattern, file.outline.code) if name in file.outline.code else None
        if found and _literal(found[1]) != _literal(value):
            yield Match(file.path, line_of(pattern, file.outline.code))


def _literal(text: str) -> str:
    return re.sub(r"_|\.0*$", "", text.lower())
