from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import BaseModel

from memory.facts.checking.verdicts import Result
from memory.facts.history.changes import Receipt, receipt_of
from memory.facts.models import Change, Fact
from memory.text.cleaning import TEXT_LENGTH
from monitor.api.schemas import Text
from monitor.engine.events import MAX_ID_LENGTH

SessionKey = Annotated[Text, Field(max_length=MAX_ID_LENGTH)]
FactId = int | Annotated[Text, Field(max_length=100)]


class FactIn(BaseModel):
    text: Text
    anchors: list[Any] | None = Field(
        None, description="Each has `kind`, `value`, and optionally `in` and `absent`."
    )
    section: Text | None = None
    details: dict[str, Any] = Field({}, description="The fields of a decision record or incident.")
    depends_on: list[FactId] = Field([], max_length=100)
    supersedes: FactId | None = None
    session: Text | None = None


class AnchorsIn(BaseModel):
    anchors: list[Any]


class ReasonIn(BaseModel):
    reason: Text
    evidence: Text = ""
    session: SessionKey | None = None


class RestoreIn(BaseModel):
    reason: Text = "No reason was given."


class SupersedeIn(ReasonIn):
    by: FactId | None = None


class DecisionIn(BaseModel):
    approve: bool


class UndoIn(BaseModel):
    token: Text = Field(description="The token's name, or its first ten characters or more.")
    hours: float = Field(24, gt=0, le=24 * 365)


class NotesIn(BaseModel):
    files: dict[Text, Text] | None = Field(
        None, description="Text by file name. By default, the repository's own files."
    )


class SettingsIn(BaseModel):
    branch: Text | None = None
    retraction_quota: int | None = Field(None, ge=0, le=1_000_000)
    briefs: bool | None = None


class SettingsOut(Schema):
    branch: str
    retraction_quota: int
    briefs: bool
    head: str
    error: str


class FactQuery(Schema):
    q: Text = Field("", max_length=TEXT_LENGTH)
    section: Text = ""
    limit: int = Field(100, ge=1, le=10_000)
    page: int = Field(1, ge=1, le=1_000_000)
    commit: Text = Field("", max_length=200)
    session: SessionKey = ""


class EvidenceOut(BaseModel):
    anchor: str
    result: Result
    file: str
    line: int | None
    commit: str
    note: str


class ItemOut(BaseModel):
    id: int
    text: str
    status: Literal["ACTIVE", "VERIFIED", "REFUTED"]  # The outbox has a `Status` too.
    section: str
    author: str
    evidence: list[EvidenceOut]
    note: str  # Why it is not verified.


class ItemsOut(BaseModel):
    items: list[ItemOut]
    commit: str | None
    unchecked: int
    next: int | None


class FactChangeOut(BaseModel):
    action: str
    who: str
    when: datetime
    reason: str
    evidence: list[str]
    commit: str | None


class FactOut(ItemOut):
    cause: str | None
    anchors: list[dict[str, Any]]
    commit: str | None
    details: dict[str, Any]
    session: str | None
    origin: str
    created_at: datetime
    held: bool
    pending: bool
    merged: bool = False
    depends_on: list[int]
    superseded_by: int | None
    receipt: Receipt | None
    history: list[FactChangeOut]


def item_out(fact: Fact) -> dict[str, Any]:
    return {
        "id": fact.pk,
        "text": fact.text,
        "status": fact.status,
        "section": fact.section,
        "author": fact.author,
        "evidence": [finding | {"commit": fact.commit} for finding in fact.findings],
        "note": fact.note,
    }


def fact_out(fact: Fact, merged: bool = False) -> FactOut:
    return FactOut(
        **item_out(fact),
        cause=fact.cause or None,
        anchors=fact.stored_claim.get("anchors", []),
        commit=fact.commit or None,
        details=fact.details,
        session=fact.session_key or None,
        origin=fact.origin,
        created_at=fact.created_at,
        held=fact.is_held,
        pending=fact.is_pending,
        merged=merged,
        depends_on=[each.pk for each in fact.depends_on.all()],
        superseded_by=fact.superseded_by_id,
        receipt=receipt_of(fact.retraction) if fact.retraction else None,
        history=[_change_out(each) for each in sorted(fact.changes.all(), key=lambda c: c.pk)],
    )


def _change_out(change: Change) -> FactChangeOut:
    return FactChangeOut(
        action=change.action,
        who=change.actor,
        when=change.created_at,
        reason=change.reason,
        evidence=change.evidence,
        commit=change.commit or None,
    )
