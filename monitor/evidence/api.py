from django.http import HttpResponse
from ninja import Query, Router

from monitor.api.auth import OPERATORS, READERS, TokenRequest
from monitor.api.review import reflections_of
from monitor.api.schemas import Paging
from monitor.api.sessions import session_or_404
from monitor.evidence.report import Report, report_of
from monitor.evidence.schemas import (
    BranchOutcomeIn,
    BranchOutcomeOut,
    Period,
    ReflectionPage,
    ReportOut,
    SessionOutcomeIn,
    SessionOutcomeOut,
)
from monitor.evidence.spreadsheet import csv_response
from monitor.lib.paging import Page, paginate
from monitor.models import Reflection, Session, Status
from monitor.sessions.outcomes import branch_report, outcome_report

router = Router(tags=["evidence"], auth=READERS)
_CSV = {"responses": {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}}}


@router.get("/evidence", response=ReportOut)
def get_evidence(request: TokenRequest, period: Query[Period]) -> Report:
    """The chain from firing to outcome, and the comparison with the control group."""
    return report_of(request.auth.project, period.since, period.until)


@router.get("/evidence.csv", openapi_extra=_CSV)
def get_evidence_csv(request: TokenRequest, period: Query[Period]) -> HttpResponse:
    """The same report, with one figure a row."""
    return csv_response(report_of(request.auth.project, period.since, period.until))


@router.put("/sessions/{encoded:session}/outcome", response=SessionOutcomeOut, auth=OPERATORS)
def report_session_outcome(request: TokenRequest, session: str, body: SessionOutcomeIn) -> Session:
    """Outranks the outcome in `session_end`, but not an operator's mark in the console."""
    found = session_or_404(request, session)
    return outcome_report(session=found, outcome=body.outcome or "", actor=request.auth)


@router.post("/outcomes", response=BranchOutcomeOut, auth=OPERATORS)
def report_branch_outcome(request: TokenRequest, body: BranchOutcomeIn) -> dict[str, list[Session]]:
    """Reports on the sessions that worked on a branch since its last report, and lists them."""
    project, actor = request.auth.project, request.auth
    sessions = branch_report(project=project, branch=body.branch, outcome=body.outcome, actor=actor)
    return {"items": sessions}


@router.get("/reflections", response=ReflectionPage, tags=["review"])
def list_project_reflections(
    request: TokenRequest, paging: Query[Paging], status: Status | None = None
) -> Page[Reflection]:
    """The project's reflections, newest first. `status=pending` is the review queue."""
    found = reflections_of(request).order_by("-pk")
    found = found.filter(injection__status=status) if status else found
    return paginate(found, paging.page, paging.limit)


@router.get("/sessions/{encoded:session}/reflections", response=ReflectionPage, tags=["sessions"])
def list_reflections(
    request: TokenRequest, session: str, paging: Query[Paging]
) -> Page[Reflection]:
    reflections = session_or_404(request, session).reflections.select_related("injection")
    return paginate(reflections.order_by("step"), paging.page, paging.limit)
