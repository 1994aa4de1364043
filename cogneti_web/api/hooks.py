"""What `cogneti connect` and the adapters need, beside `POST /events`."""

from typing import Annotated, Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q
from ninja import Field, Router, Schema

from cogneti_web import gateway
from monitor import outbox
from monitor.accounts.access import token_succeed
from monitor.api.auth import AGENTS, TokenRequest
from monitor.cleaning.values import storable
from monitor.engine.events import MAX_ID_LENGTH
from monitor.hosts.connections import repository_places
from monitor.ingest.losses import losses_record
from monitor.lib import limits
from monitor.models import Event, Injection, Source

STALE = "The events behind it arrived late."

Key = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]

router = Router(tags=["events"])


class ConnectionOut(Schema):
    project: str
    places: list[str]


class PredecessorIn(Schema):
    token: str = Field(max_length=200)


class PredecessorOut(Schema):
    known: bool


class SpoolIn(Schema):
    events: list[Any] = Field(max_length=limits.BATCH_EVENTS)
    lost: dict[Key, Count] = Field(
        default={}, max_length=100, description="How many events were lost, by session."
    )


class SpoolOut(Schema):
    accepted: int
    duplicates: int
    rejected: list[gateway.Rejection]


@router.get("/hooks/connection", response=ConnectionOut, auth=AGENTS)
def get_connection(request: TokenRequest) -> ConnectionOut:
    """The token's project, and the git remotes and paths that its repository goes by."""
    project = request.auth.project
    return ConnectionOut(project=project.name, places=repository_places(project.repo))


@router.post("/hooks/predecessor", response=PredecessorOut, auth=AGENTS)
def post_predecessor(request: TokenRequest, body: PredecessorIn) -> PredecessorOut:
    """Names a token of the project that this one replaces, so as to go on with its sessions."""
    return PredecessorOut(known=token_succeed(token=request.auth, old_secret=body.token))


@router.post("/hooks/spool", response=SpoolOut, auth=AGENTS)
def post_spool(request: TokenRequest, body: SpoolIn) -> gateway.Reply:
    """Stores and scores late events. The agent has moved on, so their reflections are not sent."""
    project = request.auth.project
    advice = Injection.objects.filter(
        session__project=project,
        session__key__in=_values(body.events, "session"),
        source__in=[Source.REFLECTION, Source.SKILL],
    ).exclude(reflection__decided_at__isnull=False)
    # A request that its adapter gave up on may have been scored all the same.
    calls = Event.objects.filter(type="tool_call", key__in=_values(body.events, "id"))
    is_of_a_call = Exists(calls.filter(session=OuterRef("session"), step=OuterRef("step")))
    with transaction.atomic():
        latest = advice.aggregate(latest=Max("pk", default=0))["latest"]
        reply = gateway.receive(
            project=project, events=body.events, sender=request.auth, deliver=False
        )
        outbox.injections_withdraw(advice.filter(Q(pk__gt=latest) | is_of_a_call), STALE)
    losses_record(project=project, counts=body.lost)
    return reply


def _values(events: list[Any], field: str) -> set[str]:
    return {storable(str(each.get(field))) for each in events if isinstance(each, dict)}
