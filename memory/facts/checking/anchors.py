"""An anchor ties a fact to something that the repository can show."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import msgspec

from monitor.cleaning.redaction import redact
from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError

MAX_ANCHORS = 50
MAX_LENGTH = 500
_OUTSIDE = re.compile(r"^(?:[-/~]|:[(/!^]|[A-Za-z]:/|\w+://)|(?:^|/)(?:\.\.|\.git)(?:/|$)")


class AnchorKind(StrEnum):
    FILE = "file"
    IMPORT = "import"
    PACKAGE = "package"
    ENV = "env"
    SYMBOL = "symbol"
    TEXT = "text"


class Sense(StrEnum):
    """What the text claims about a name besides its existence, such as that it is a function."""

    PLAIN = ""
    USED = "used"
    FUNCTION = "function"
    TYPE = "type"
    VALUE = "value"  # Of a text anchor `NAME = 5`, which any other value refutes.
    # Of a text anchor `name:`, which must stand where a file declares such things.
    TARGET = "target"
    SCRIPT = "script"
    SERVICE = "service"
    JOB = "job"


class Anchor(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    kind: AnchorKind
    value: str
    scope: str = msgspec.field(default="", name="in")  # A file, a folder or a glob.
    absent: bool = False
    guessed: bool = False  # Taken from prose, whose names and paths are loose.
    weak: bool = False  # It may help to verify a fact, but never refutes one.
    sense: Sense = Sense.PLAIN

    def __str__(self) -> str:
        where = f" in {self.scope}" if self.scope else ""
        return f"{'no ' if self.absent else ''}{self.kind} {self.value}{where}"


def parse_anchors(raw: Iterable[Any]) -> list[Anchor]:
    """A writer's anchors, checked and cleaned."""
    items = list(raw)
    if len(items) > MAX_ANCHORS:
        raise CognetiError(f"`anchors` holds more than the limit of {MAX_ANCHORS}.")
    anchors = []
    for index, item in enumerate(items):
        try:
            anchors.append(cleaned(msgspec.convert(_tidied(item), Anchor)))
        except (msgspec.ValidationError, CognetiError) as error:
            fault = storable(str(error).replace("`$.", "`"))[:300]
            raise CognetiError(f"`anchors[{index}]`: {fault}") from error
    return list(dict.fromkeys(anchors))


def cleaned(anchor: Anchor) -> Anchor:
    value = anchor.value.strip()
    if max(len(value), len(anchor.scope)) > MAX_LENGTH:
        raise CognetiError(f"`value` and `in` hold at most {MAX_LENGTH} characters")
    value = _inside(value) if anchor.kind == AnchorKind.FILE else value
    if not value:
        raise CognetiError("`value` is blank")
    # A value that held a secret no longer matches the code, which proves nothing.
    stored = redact(value)
    return msgspec.structs.replace(
        anchor, value=stored, scope=_inside(anchor.scope), weak=anchor.weak or stored != value
    )


def _tidied(item: Any) -> Any:
    if not isinstance(item, dict):
        return storable(item) if isinstance(item, str) else item
    fields = {
        storable(key): storable(value) if isinstance(value, str) else value
        for key, value in item.items()
        if value is not None
    }
    kind = str(fields.get("kind", "")).strip().lower()
    return fields | {"kind": AnchorKind.PACKAGE if kind == "pkg" else kind}


def _inside(path: str) -> str:
    path = path.strip().replace("\\", "/")
    if _OUTSIDE.search(path) or not path.isprintable():
        raise CognetiError(f"{path[:80]!a} is not a path inside the repository")
    return "/".join(part for part in path.split("/") if part not in ("", "."))
