"""The shapes of a `metacognition.json`, versions 1 to 3, and of what an export adds to them."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=10**9)]


class Feedback(Struct):
    direction: Annotated[float, Meta(ge=-1, le=1)]
    time: datetime | None = None
    context: str = ""
    entry_ids: list[str] = []


class Step(Struct):
    action: str
    time: datetime
    text: str = ""
    author: str = ""
    session: str = ""
    level: Share | None = None
    half_life: Annotated[float, Meta(ge=0.01, le=10**6)] | None = None


class Extras(Struct):
    """What version 1 has no place for. The original tool leaves it alone."""

    agent: str = ""
    session: str = ""
    stated: bool = True
    pinned: bool = False
    pruned: bool = False
    waits: bool = False
    outcome: Annotated[str, Meta(pattern=r"\A(right|wrong)\Z")] = ""
    dormant_at: datetime | None = None
    history: list[Step] = []


class Record(Struct):
    """An entry of version 1."""

    type: str
    content: str
    id: str = ""
    confidence: Share | None = None
    strength: Share | None = None
    reinforcements: Count = 1
    domain: str = ""
    source: str = ""
    evidence: list[Any] = []
    trace: list[str] = []
    feedback: list[Feedback] = []
    created: datetime | None = None
    last_touched: datetime | None = None
    strength_at: datetime | None = None  # When `strength` was true, if not at `last_touched`.
    resolved: bool = False
    lifecycle: str = ""
    cogneti: Extras | None = None


class GraphRecord(Struct):
    """An entry of versions 2 and 3."""

    type: str
    text: str
    id: str = ""
    strength: Annotated[float, Meta(ge=0, le=100)] = 1.0
    reinforcements: Count = 1
    created: datetime | None = None
    last_reinforced: datetime | None = None
    curiosity_stage: str = ""


class Edge(Struct):
    source: str
    target: str


class Document(Struct):
    entries: list[dict[str, Any]]
    version: Annotated[float, Meta(ge=1, lt=4)] = 1
    feedback_log: list[Feedback] = []
    edges: list[Edge] = []
