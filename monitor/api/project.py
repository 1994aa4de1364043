from decimal import Decimal
from typing import Literal

from ninja import Field, Router, Schema

from monitor.api.auth import ANY_TOKEN, OPERATORS, TokenRequest
from monitor.api.schemas import Body
from monitor.engine.detectors import DETECTORS
from monitor.models import Mode, OnTimeout, Project
from monitor.oversight.deleting import project_delete
from monitor.oversight.settings import project_update

router = Router(tags=["project"])


class ProjectOut(Schema):
    name: str
    mode: Mode
    review_seconds: int
    on_timeout: OnTimeout
    holdout: float
    muted: list[str]
    dismissals: dict[str, int] = Field(description="In a row, by detector. Four mute it.")
    token_budget: int | None
    cost_budget: float | None
    minutes_budget: int | None
    waiting_minutes: int
    silent_minutes: int
    abandon_minutes: int
    retention_days: int | None
    profile_version: int


# A field that is left out stays as it is, so these defaults are never applied.
class OversightPatch(Body):
    # Checked here, as Django's own message about an item of an array fails on a "%" in the item.
    muted: list[Literal[*DETECTORS]] = []  # type: ignore[valid-type]
    token_budget: int | None = None
    cost_budget: Decimal | None = None
    minutes_budget: int | None = None


class ProjectPatch(OversightPatch):
    mode: Mode = Mode.AUTO
    review_seconds: int = 300
    on_timeout: OnTimeout = OnTimeout.SEND
    holdout: float = Field(
        0, ge=0, le=1, strict=True, description="The share of new sessions in the control group."
    )
    waiting_minutes: int = 5
    silent_minutes: int = 10
    abandon_minutes: int = 360
    retention_days: int | None = None


@router.get("/project", response=ProjectOut, auth=ANY_TOKEN)
def get_project(request: TokenRequest) -> Project:
    return request.auth.project


@router.patch("/project", response=ProjectOut, auth=OPERATORS)
def update_project(request: TokenRequest, body: ProjectPatch) -> Project:
    """Changes the fields that are given and leaves the rest."""
    changes = body.dict(exclude_unset=True)
    return project_update(project=request.auth.project, changes=changes, actor=request.auth)


@router.delete("/project", response={204: None}, auth=OPERATORS)
def delete_project(request: TokenRequest, name: str) -> None:
    """Deletes the project for good, and so this token too. `name` must be the project's."""
    project_delete(project=request.auth.project, name=name, actor=request.auth)
