from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import AfterValidator, ConfigDict

from monitor.cleaning.values import storable
from monitor.engine.ledger import tokens_json
from monitor.engine.reading import Axes, State
from monitor.models import Activity, Commit, Injection, Mode, Origin, Session, Status
from monitor.sessions.family import Totals, totals_of

Text = Annotated[str, AfterValidator(storable)]


class Body(Schema):
    model_config = ConfigDict(extra="forbid")


class Paging(Schema):
    page: int = Field(1, ge=1)
    limit: int = Field(100, ge=1, le=1000)


class TokensOut(Schema):
    input: int | None
    output: int | None
    cache_read: int | None
    cache_write: int | None


class SessionOut(Schema):
    session: str = Field(validation_alias="key")
    parent: str | None
    title: str
    origin: Origin
    host: str
    model: str
    user: str
    machine: str
    branch: str
    steps: int
    turns: int
    interrupts: int = Field(description="Without those that only accompany a rejection.")
    rejections: int
    peak_context: int | None = Field(description="The most tokens that one reply read.")
    lines_added: int
    lines_removed: int
    health: float | None
    state: State | None
    activity: Activity
    activity_since: datetime
    api_error: str = Field(description="What ended the latest turn, if the model's API did.")
    axes: dict[str, float | None]
    tokens: TokensOut
    cost: float | None = Field(description="US dollars, for the tokens whose price is known.")
    reported_cost: float | None = Field(description="The host's own total, with subagents.")
    unpriced_tokens: int
    mode: Mode = Field(validation_alias="mode_in_force")
    muted: list[str]
    outcome: Literal["success", "failure"] | None
    started_at: datetime
    last_event_at: datetime

    @staticmethod
    def resolve_parent(session: Session) -> str | None:
        return session.parent_key or None

    @staticmethod
    def resolve_state(session: Session) -> str | None:
        return session.state or None

    @staticmethod
    def resolve_outcome(session: Session) -> str | None:
        return session.outcome or None

    @staticmethod
    def resolve_axes(session: Session) -> dict[str, float | None]:
        return {name: session.axes.get(name) for name in Axes.__struct_fields__}

    @staticmethod
    def resolve_tokens(session: Session) -> dict[str, int | None]:
        return tokens_json(session.tokens)


class FileOut(Schema):
    path: str = Field(description="From the work folder, or absolute if it lies outside.")
    added: int
    removed: int


class CommitOut(Schema):
    sha: str = Field(description="As short as git printed it, and empty if it printed none.")
    subject: str
    fate: Literal["merged", "reverted"] | None

    @staticmethod
    def resolve_fate(commit: Commit) -> str | None:
        return commit.fate or None


class CheckOut(Schema):
    command: str
    step: int
    passed: bool
    is_outdated: bool = Field(description="Code was edited after it.")


class ChangesOut(Schema):
    files: list[FileOut]
    commits: list[CommitOut]
    pull_requests: list[str]
    checks: list[CheckOut]


class TotalsOut(Schema):
    subagents: int
    tokens: int | None
    cost: float | None
    unpriced_tokens: int
    lowest_health: float | None
    in_trouble: int


class SessionDetail(SessionOut):
    with_subagents: TotalsOut
    lost_events: int = Field(description="Those that its host could neither send nor keep.")
    pruned_at: datetime | None = Field(description="When retention last removed events of it.")

    @staticmethod
    def resolve_with_subagents(session: Session) -> Totals:
        return totals_of(session)


class SessionPage(Schema):
    items: list[SessionOut]
    next: int | None


class ReflectionOut(Schema):
    id: int = Field(validation_alias="pk")
    session: str = Field(validation_alias="session.key")
    step: int
    detector: str
    evidence: str
    text: str = Field(validation_alias="injection.text")
    proposed_text: str
    status: Status = Field(validation_alias="injection.status")
    reason: str = Field(validation_alias="injection.reason")
    ignored: bool
    is_false_alarm: bool
    decided_by: str


class InjectionOut(Schema):
    id: int
    session: str
    source: str
    text: str
    resumes: bool = Field(serialization_alias="continue")
    status: Status

    @staticmethod
    def resolve_session(injection: Injection) -> str:
        return injection.session.key


class InjectionPage(Schema):
    items: list[InjectionOut]
    next: int | None
