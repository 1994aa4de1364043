from django.shortcuts import get_object_or_404
from ninja import Query, Router

from monitor.api.auth import OPERATORS, READERS, TokenRequest
from monitor.api.schemas import Paging
from monitor.calibration.applying import calibration_apply, calibration_roll_back
from monitor.calibration.models import Calibration
from monitor.calibration.running import calibration_cancel, calibration_start
from monitor.calibration.schemas import (
    ApplicationIn,
    Budget,
    CalibrationIn,
    CalibrationOut,
    CalibrationPage,
    RollbackOut,
)
from monitor.calibration.tasks import advance
from monitor.lib.background import enqueue
from monitor.lib.paging import Page, paginate

router = Router(tags=["calibration"], auth=OPERATORS)


def _find(request: TokenRequest, calibration: int) -> Calibration:
    return get_object_or_404(request.auth.project.calibrations, pk=calibration)


@router.post("/calibrations", response=CalibrationOut)
def start_calibration(request: TokenRequest, body: CalibrationIn = CalibrationIn()) -> Calibration:  # noqa: B008
    """Starts a replay in the background. 409 while another of the same profile runs."""
    started = calibration_start(
        project=request.auth.project,
        actor=request.auth,
        profile_name=body.profile or "",
        budget=body.budget,
    )
    enqueue(advance, started.pk)
    return started


@router.get("/calibrations", response=CalibrationPage, auth=READERS)
def list_calibrations(request: TokenRequest, paging: Query[Paging]) -> Page[Calibration]:
    """Newest first."""
    return paginate(request.auth.project.calibrations.all(), paging.page, paging.limit)


@router.get("/calibrations/{int:calibration}", response=CalibrationOut, auth=READERS)
def get_calibration(
    request: TokenRequest, calibration: int, budget: Query[Budget | None] = None
) -> Calibration:
    """Its progress, then its report: for the budget that it was started with, or for `budget`."""
    found = _find(request, calibration)
    found.budget = found.budget if budget is None else budget
    return found


@router.post("/calibrations/{int:calibration}/cancel", response=CalibrationOut)
def cancel_calibration(request: TokenRequest, calibration: int) -> Calibration:
    return calibration_cancel(calibration=_find(request, calibration), actor=request.auth)


@router.post("/calibrations/{int:calibration}/apply", response=CalibrationOut)
def apply_calibration(
    request: TokenRequest,
    calibration: int,
    body: ApplicationIn = ApplicationIn(),  # noqa: B008
) -> Calibration:
    """409 if it recommends nothing, or if the thresholds have changed since it began."""
    found = _find(request, calibration)
    return calibration_apply(calibration=found, actor=request.auth, candidate=body.candidate)


@router.post("/calibrations/{int:calibration}/rollback", response=RollbackOut)
def roll_back_calibration(request: TokenRequest, calibration: int) -> RollbackOut:
    """Restores each threshold that it changed, unless someone has changed it again."""
    found = _find(request, calibration)
    return RollbackOut(kept=calibration_roll_back(calibration=found, actor=request.auth))
