from datetime import date
from typing import Literal

from ninja import Field, Schema

from monitor.api.schemas import Body, ReflectionOut, Text
from monitor.evidence.estimates import Finding
from monitor.evidence.funnel import with_links
from monitor.lib.paging import Page
from monitor.models import Outcome, Reflection, Session


class Period(Schema):
    since: date | None = Field(None, description="The first day, in UTC.")
    until: date | None = Field(None, description="The last day, in UTC.")


class ChainOut(Schema):
    fired: int
    injected: int
    changed: int
    improved: int


class FunnelOut(ChainOut):
    name: str
    succeeded: int = Field(description="Of the improved. The outcome of the rest is unknown.")
    withheld: int
    recorded: int = Field(description="Never meant to be sent: shadow mode, imports and OTLP.")


class FunnelsOut(Schema):
    detector: list[FunnelOut]
    model: list[FunnelOut]
    host: list[FunnelOut]


class ArmOut(Schema):
    sessions: int = Field(description="Root sessions with a firing in their family.")
    running: int
    successes: int
    failures: int
    unknown_outcomes: int
    interventions: int = Field(description="Sessions that got a message from an operator.")


class ArmsOut(Schema):
    told: ArmOut
    held_out: ArmOut


class EstimateOut(Schema):
    finding: Finding
    told_sessions: int
    held_out_sessions: int
    more_needed: int | None = Field(description="Null while the share fills only one arm.")
    told: float | None
    held_out: float | None
    effect: float | None = Field(description="A difference of rates; for tokens, a relative one.")
    low: float | None = Field(description="Of a 95% interval that holds at every look.")
    high: float | None


class EstimatesOut(Schema):
    strategy_change: EstimateOut
    success: EstimateOut
    tokens: EstimateOut


class ReportOut(Schema):
    project: str
    since: date | None
    until: date | None
    simulated: bool
    holdout: float
    chain: ChainOut
    succeeded: int = Field(validation_alias="chain.succeeded")
    withheld: int = Field(validation_alias="chain.withheld")
    recorded: int = Field(validation_alias="chain.recorded")
    funnels: FunnelsOut
    arms: ArmsOut
    estimates: EstimatesOut
    warnings: list[str]


class SessionOutcomeIn(Body):
    outcome: Outcome | None = Field(description="Null takes an earlier report back.")


class BranchOutcomeIn(Body):
    branch: Text = Field(min_length=1, max_length=1000)
    outcome: Outcome


class SessionOutcomeOut(Schema):
    session: str = Field(validation_alias="key")
    outcome: Literal["success", "failure"] | None = Field(description="The one now in force.")

    @staticmethod
    def resolve_outcome(session: Session) -> str | None:
        return session.outcome or None


class BranchOutcomeOut(Schema):
    items: list[SessionOutcomeOut]


class LinksOut(Schema):
    injected: bool
    changed: bool | None = Field(description="Null until a call has followed.")
    improved: bool | None
    outcome: Literal["success", "failure"] | None
    calls: int = Field(description="How many of the following calls have been judged.")
    different_calls: int


class ChainedReflectionOut(ReflectionOut):
    chain: LinksOut | None = Field(validation_alias="links")


class ReflectionPage(Schema):
    items: list[ChainedReflectionOut]
    next: int | None

    @staticmethod
    def resolve_items(page: Page[Reflection]) -> list[Reflection]:
        return with_links(page.items)
