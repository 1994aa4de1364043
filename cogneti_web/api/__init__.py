"""The HTTP API: the events route, every app's routers, and one shape for errors."""

from importlib.metadata import version
from typing import Annotated, Any
from urllib.parse import quote, unquote

import msgspec
from django.core.exceptions import ValidationError
from django.db import IntegrityError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import register_converter
from ninja import Field, NinjaAPI, Schema
from ninja.errors import HttpError
from pydantic import BaseModel

from cogneti_web import gateway
from monitor.accounts.throttle import ThrottledError
from monitor.api.auth import AGENTS, TokenRequest
from monitor.api.parsing import BoundedParser
from monitor.api.schemas import InjectionOut
from monitor.cleaning.values import storable
from monitor.lib import limits
from monitor.lib.errors import CognetiError, ConflictError


class EncodedConverter:
    regex = "[^/]+"

    def to_python(self, value: str) -> str:
        return storable(unquote(value))

    def to_url(self, value: str) -> str:
        return quote(value, safe="")


register_converter(EncodedConverter, "encoded")
api = NinjaAPI(
    title="Cogneti",
    version=version("cogneti"),
    urls_namespace="api",
    parser=BoundedParser(),
    docs_url=None,
)
api.add_router("", "monitor.api.sessions.router")
api.add_router("", "monitor.api.project.router")
api.add_router("", "monitor.api.review.router")
api.add_router("", "monitor.protocol.api.router")
api.add_router("", "monitor.evidence.api.router")
api.add_router("", "monitor.calibration.api.router")
api.add_router("", "memory.facts.api.router")
api.add_router("", "memory.lens.api.router")
api.add_router("", "memory.proposals.api.router")
api.add_router("", "memory.skills.api.router")
api.add_router("", "cogneti_web.api.digest.router")
api.add_router("", "cogneti_web.api.hooks.router")


class EventsIn(BaseModel):
    events: list[Any]
    deliver: bool = True
    ack: list[Annotated[int, Field(ge=0, lt=2**63)]] | None = Field(None, max_length=1000)


class RejectionOut(Schema):
    index: int
    error: str


class EventsOut(Schema):
    accepted: int
    duplicates: int
    rejected: list[RejectionOut]
    inject: list[InjectionOut]


@api.post("/events", response=EventsOut, auth=AGENTS, by_alias=True, tags=["events"])
def post_events(request: TokenRequest, body: EventsIn) -> gateway.Reply | HttpResponse:
    """Stores and scores a batch, and returns the texts that wait for its sessions."""
    if len(body.events) > limits.BATCH_EVENTS:
        raise HttpError(413, f"`events` holds more than the limit of {limits.BATCH_EVENTS:,}.")
    reply = gateway.receive(
        project=request.auth.project,
        events=body.events,
        sender=request.auth,
        deliver=body.deliver,
        ack=body.ack,
    )
    # Nearly every reply is plain counts, which need no pass through the schema.
    return reply if reply.inject else HttpResponse(msgspec.json.encode(reply), "application/json")


def _answer(error_type: type[Exception], status: int, detail: str = "") -> None:
    @api.exception_handler(error_type)
    def handle(request: HttpRequest, error: Exception) -> HttpResponse:
        return api.create_response(request, {"detail": detail or _wording(error)}, status=status)


def _wording(error: Exception) -> str:
    if hasattr(error, "error_dict") and isinstance(error, ValidationError):
        return " ".join(f"`{name}`: {texts[0]}" for name, texts in error.message_dict.items())
    return " ".join(error.messages) if isinstance(error, ValidationError) else str(error)


_answer(CognetiError, 400)
_answer(ValidationError, 400)
_answer(Http404, 404, "There is no such thing in this token's project.")
_answer(ConflictError, 409)
_answer(IntegrityError, 409, "Something that this needs has just been changed. Try again.")
_answer(OperationalError, 503, "The database is unavailable. Try again.")


@api.exception_handler(ThrottledError)
def handle_throttled(request: HttpRequest, error: ThrottledError) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=429, headers=error.headers)


@api.exception_handler(HttpError)
def handle_http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    # Ninja hides what the parser said behind an error of its own.
    cause = error.__cause__ if isinstance(error.__cause__, HttpError) else error
    return api.create_response(request, {"detail": str(cause)}, status=cause.status_code)
