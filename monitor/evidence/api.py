from django.http import HttpResponse
from ninja import Query, Router

from monitor.api.auth import OPERATORS, READERS, TokenRequest
from monitor.api.sessions import session_or_404
from monitor.evidence.outcomes import branch_report, outcome_report
from monitor.evidence.report import Report, report_of
from monitor.evidence.schemas import (
    BranchOutcomeIn,
    BranchOutcomeOut,
    Period,
    ReportOut,
    SessionOutcomeIn,
    SessionOutcomeOut,
)
from monitor.evidence.spreadsheet import csv_response
from monitor.models import Session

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
