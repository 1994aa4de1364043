from datetime import datetime

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from memory.changelog import Author
from memory.proposals.inbox import proposal_decide
from memory.proposals.models import Proposal, ProposalKind, ProposalStatus
from monitor.api.auth import OPERATORS, READERS, TokenRequest
from monitor.api.schemas import Body, Paging
from monitor.lib.paging import Page, paginate

router = Router(tags=["proposals"], auth=OPERATORS)


class WordingIn(Body):
    text: str | None = Field(None, description="Your own wording, for what you accept.")


class ProposalOut(Schema):
    id: int
    kind: ProposalKind
    title: str
    text: str
    note: str
    sessions: list[str]
    status: ProposalStatus
    decided_by: str
    created_at: datetime


class ProposalPage(Schema):
    items: list[ProposalOut]
    next: int | None


AS_PROPOSED = WordingIn(text=None)


@router.get("/proposals", response=ProposalPage, auth=READERS)
def list_proposals(request: TokenRequest, paging: Query[Paging]) -> Page[Proposal]:
    """Those that are still open, newest first."""
    proposals = request.auth.project.proposals.pending().order_by("-pk")
    return paginate(proposals, paging.page, paging.limit)


@router.post("/proposals/{int:proposal}/accept", response=ProposalOut)
def accept_proposal(
    request: TokenRequest, proposal: int, body: WordingIn = AS_PROPOSED
) -> Proposal:
    return _decide(request, proposal, accept=True, text=body.text or "")


@router.post("/proposals/{int:proposal}/dismiss", response=ProposalOut)
def dismiss_proposal(request: TokenRequest, proposal: int) -> Proposal:
    """It is not proposed again."""
    return _decide(request, proposal, accept=False)


def _decide(request: TokenRequest, pk: int, *, accept: bool, text: str = "") -> Proposal:
    proposal = get_object_or_404(Proposal, project=request.auth.project, pk=pk)
    return proposal_decide(proposal=proposal, accept=accept, text=text, by=Author(request.auth))
