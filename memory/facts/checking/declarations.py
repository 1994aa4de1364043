"""Looks for a Makefile's targets, a package's scripts, Compose services and CI jobs."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from memory.facts.checking.anchors import Sense
from memory.facts.checking.search import Match, Matches, Search, line_of, word

_RULE = re.compile(r"(?m)^(\w[^:=\n]*)::?(?![:=])")


def find_declaration(search: Search) -> Matches:
    name = search.anchor.value.removesuffix(":")
    for file in search.files():
        if name in DECLARED[search.anchor.sense].names_in(file.outline.code):
            yield Match(file.path, line_of(rf'{word(name)}"?:', file.outline.code))


def _targets(code: str) -> list[str]:
    return " ".join(_RULE.findall(code)).split()


def _scripts(code: str) -> list[str]:
    try:
        return list(json.loads(code)["scripts"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _keys_under(section: str, code: str) -> list[str]:
    """The keys directly under one of a YAML file's top keys."""
    block = re.search(rf"(?ms)^{section}:(.*?)(?:^\S|\Z)", code)
    keys = re.findall(r"(?m)^( +)([\w.-]+):", block[1]) if block else []
    return [key for indent, key in keys if indent == keys[0][0]]


class Kind(NamedTuple):
    files: tuple[str, ...]  # How the names of the files that declare it end.
    names_in: Callable[[str], list[str]]


DECLARED: dict[str, Kind] = {
    Sense.TARGET: Kind(("makefile", ".mk"), _targets),
    Sense.SCRIPT: Kind(("package.json", "composer.json"), _scripts),
    Sense.SERVICE: Kind((".yml", ".yaml"), partial(_keys_under, "services")),
    Sense.JOB: Kind((".yml", ".yaml"), partial(_keys_under, "jobs")),
}
