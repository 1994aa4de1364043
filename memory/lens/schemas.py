from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import BeforeValidator

from memory.lens.models import Entry
from memory.lens.rules.kinds import EntryKind, Stage
from memory.text.cleaning import NAME_LENGTH
from monitor.api.schemas import Body, Paging, Text
from monitor.engine.events import MAX_ID_LENGTH

Name = Annotated[Text, Field(max_length=NAME_LENGTH)]
SessionKey = Annotated[Text, Field(max_length=MAX_ID_LENGTH)]
Key = Annotated[str, BeforeValidator(lambda key: str(key) if type(key) is int else key)]


class Reader(Schema):
    session: SessionKey = ""
    agent: Name = ""


class EntryFilter(Paging):
    kind: EntryKind | None = None
    agent: Name = ""


class Signed(Body):
    session: SessionKey | None = None


class EntryIn(Signed):
    kind: EntryKind
    text: str
    confidence: float | None = Field(None, ge=0, le=1, strict=True)
    domain: Name | None = None
    agent: Name | None = None


class EvidenceIn(Signed):
    text: str
    into: Literal["perception", "self_obs"] | None = None


class FeedbackIn(Signed):
    value: int = Field(strict=True)
    context: str | None = None
    ids: list[Key] | None = Field(None, max_length=1000)
    agent: Name | None = None


class EntryOut(Schema):
    id: str = Field(validation_alias="key")
    kind: EntryKind
    text: str
    strength: float
    stage: Stage | None
    status: Literal["live", "pinned", "faded", "pruned"]
    waits: bool = Field(description="Only its writer's sessions get it until it is accepted.")
    confidence: float | None
    domain: str
    agent: str
    session: str = Field(validation_alias="session_key")
    reinforcements: int
    fades_at: datetime | None
    conflicts: list[str]
    resolved_into: str | None
    outcome: str | None
    needs_check: bool

    @staticmethod
    def resolve_strength(entry: Entry) -> float:
        return round(entry.strength, 4)

    @staticmethod
    def resolve_conflicts(entry: Entry) -> list[str]:
        return [other.key for other in entry.conflicts.all() if not other.pruned]

    @staticmethod
    def resolve_resolved_into(entry: Entry) -> str | None:
        return entry.answer.key if entry.answer else None

    @staticmethod
    def resolve_outcome(entry: Entry) -> str | None:
        return entry.outcome or None


class EntryPage(Schema):
    items: list[EntryOut]
    next: int | None = None


class ChangeOut(Schema):
    action: str
    text: str
    author: str = Field(validation_alias="actor")
    session: str = Field(validation_alias="session_key")
    at: datetime = Field(validation_alias="created_at")
    strength: float | None = Field(validation_alias="level")


class ChangePage(Schema):
    items: list[ChangeOut]
    next: int | None


class LensOut(Schema):
    text: str
