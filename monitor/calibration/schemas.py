from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema

from monitor.api.schemas import Body
from monitor.calibration.models import Calibration, CalibrationStatus
from monitor.calibration.report import DEFAULT_BUDGET, CalibrationReport

Budget = Annotated[
    float, Field(ge=0, le=1, description="The share of successful sessions with a false alarm.")
]


class CalibrationIn(Body):
    budget: Budget = DEFAULT_BUDGET
    profile: Literal["coder", "orchestrator"] | None = Field(
        default=None, description="By default, the most used."
    )


class ApplicationIn(Body):
    candidate: str = Field(default="", description="By default, the recommended one.")


class CalibrationSummary(Schema):
    id: int
    profile: str = Field(validation_alias="profile_name")
    status: CalibrationStatus
    sessions: int
    replayed: int
    left_out: dict[str, int]
    started_by: str
    started_at: datetime
    applied: str | None

    @staticmethod
    def resolve_applied(calibration: Calibration) -> str | None:
        return calibration.applied or None


class CalibrationOut(CalibrationSummary):
    report: CalibrationReport | None = Field(description="Null until the status is `done`.")


class CalibrationPage(Schema):
    items: list[CalibrationSummary]
    next: int | None


class RollbackOut(Schema):
    kept: list[str] = Field(description="Thresholds left alone, as they were changed since.")
