from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router

from monitor.api.auth import OPERATORS, READERS, TokenRequest
from monitor.api.project import OversightPatch
from monitor.api.schemas import (
    Body,
    ChangesOut,
    InjectionOut,
    InjectionPage,
    Paging,
    SessionDetail,
    SessionPage,
)
from monitor.lib.paging import Page, paginate
from monitor.models import Injection, Mode, Session
from monitor.oversight.deleting import session_delete
from monitor.oversight.messages import message_send
from monitor.oversight.settings import session_update
from monitor.sessions.changes import Changes, changes_of
from monitor.trajectories import export

router = Router(tags=["sessions"], auth=READERS)


class SessionPatch(OversightPatch):
    mode: Mode | None = None


class MessageIn(Body):
    text: str
    resumes: bool = Field(False, alias="continue", description="May resume an agent that stops.")


def session_or_404(request: TokenRequest, key: str) -> Session:
    return get_object_or_404(request.auth.project.sessions, key=key)


@router.get("/sessions", response=SessionPage)
def list_sessions(request: TokenRequest, paging: Query[Paging]) -> Page[Session]:
    """The project's sessions, newest first."""
    sessions = request.auth.project.sessions.defer("engine_state").order_by("-pk")
    return paginate(sessions, paging.page, paging.limit)


@router.get("/sessions/{encoded:session}", response=SessionDetail)
def get_session(request: TokenRequest, session: str) -> Session:
    return session_or_404(request, session)


@router.patch("/sessions/{encoded:session}", response=SessionDetail, auth=OPERATORS)
def update_session(request: TokenRequest, session: str, body: SessionPatch) -> Session:
    """Overrides the project's settings for this session. `null` returns to the project's."""
    changes = body.dict(exclude_unset=True)
    if "mode" in changes:
        changes["mode"] = body.mode or ""
    found = session_or_404(request, session)
    return session_update(session=found, changes=changes, actor=request.auth)


@router.delete("/sessions/{encoded:session}", response={204: None}, auth=OPERATORS)
def delete_session(request: TokenRequest, session: str) -> None:
    """Deletes the session and its subagents for good."""
    session_delete(session=session_or_404(request, session), actor=request.auth)


@router.post(
    "/sessions/{encoded:session}/messages", response=InjectionOut, auth=OPERATORS, by_alias=True
)
def send_message(request: TokenRequest, session: str, body: MessageIn) -> Injection:
    found = session_or_404(request, session)
    return message_send(session=found, text=body.text, resumes=body.resumes, actor=request.auth)


@router.get("/sessions/{encoded:session}/injections", response=InjectionPage, by_alias=True)
def list_injections(request: TokenRequest, session: str, paging: Query[Paging]) -> Page[Injection]:
    """Every text meant for the agent, oldest first, with how far it has got."""
    injections = session_or_404(request, session).injections.order_by("pk")
    return paginate(injections, paging.page, paging.limit)


@router.get("/sessions/{encoded:session}/changes", response=ChangesOut)
def get_changes(request: TokenRequest, session: str) -> Changes:
    """What the session and its subagents changed, and the latest run of each of its checks."""
    return changes_of(session_or_404(request, session))


@router.get("/sessions/{encoded:session}/trajectory")
def get_trajectory(request: TokenRequest, session: str) -> StreamingHttpResponse:
    """The session's events and readings, as JSON Lines."""
    lines = export.stream(session_or_404(request, session))
    return StreamingHttpResponse(lines, content_type="application/x-ndjson")
