import re
from enum import StrEnum

from monitor.lib.errors import CognetiError

ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


class EntryKind(StrEnum):
    """In the order that a lens lists them."""

    OVERRIDE = "override"
    PROTECTION = "protection"
    PERCEPTION = "perception"
    SELF_OBS = "self_obs"
    CURIOSITY = "curiosity"
    DECISION = "decision"

    @property
    def label(self) -> str:
        return "Self-observation" if self is EntryKind.SELF_OBS else self.capitalize()


class Stage(StrEnum):
    BORN = "born"
    ACTIVE = "active"
    EVOLVING = "evolving"
    RESOLVED = "resolved"
    DORMANT = "dormant"


LESSONS = (EntryKind.OVERRIDE, EntryKind.PROTECTION, EntryKind.PERCEPTION, EntryKind.SELF_OBS)
OPEN_STAGES = (Stage.BORN, Stage.ACTIVE, Stage.EVOLVING)
_SPELLINGS = {"curiosities": EntryKind.CURIOSITY} | {
    spelling: kind
    for kind in EntryKind
    for name in (kind.value, kind.label.lower().replace("-", "_"))
    for spelling in (name, f"{name}s")
}


def kind_named(name: str) -> EntryKind:
    """Also takes the plurals of a version 3 file."""
    if kind := _SPELLINGS.get(name.strip().lower().replace("-", "_")):
        return kind
    raise CognetiError(f"{name[:40]!r} is no kind of entry; the kinds are: {', '.join(EntryKind)}")
