from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import Q
from django.http import Http404, HttpResponse, JsonResponse
from ninja import Query, Router, Status

from memory.changelog import Author
from memory.facts import schemas
from memory.facts.checking.anchors import parse_anchors
from memory.facts.editing import retracting, reviewing, writing
from memory.facts.history.changes import Receipt, RetractedError, receipt_of
from memory.facts.models import Change, FactSettings
from memory.facts.reading import Reader, candidates, fact_inspect, facts_read
from memory.facts.schemas import FactOut, SessionKey, fact_out
from memory.facts.selectors import fact_named
from memory.facts.transfer import exporting, notes, store
from memory.facts.transfer.report import Report
from monitor.api.auth import AGENTS, ANY_TOKEN, OPERATORS, READERS, TokenRequest
from monitor.api.parsing import request_body
from monitor.lib.errors import CognetiError

router = Router(tags=["facts"], auth=OPERATORS)
NO_REASON = schemas.RestoreIn()
RECEIPTS = {200: Receipt, 202: Receipt}


def refusing_with_receipt(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        try:
            return view(*arguments, **named)
        except RetractedError as error:
            receipt = error.receipt.model_dump(mode="json")
            return JsonResponse({"detail": str(error), "receipt": receipt, **receipt}, status=409)

    return wrapper


@router.post("/facts", response=FactOut, auth=AGENTS)
@refusing_with_receipt
def add_fact(request: TokenRequest, body: schemas.FactIn, session: SessionKey = "") -> FactOut:
    """Adds a fact and verifies it. A repeat merges; that of a retracted fact is refused."""
    project = request.auth.project
    draft = writing.Draft(
        body.text,
        parse_anchors(body.anchors or []),
        body.section or "",
        body.details,
        [fact_named(project, each) for each in body.depends_on],
        None if body.supersedes is None else fact_named(project, body.supersedes),
    )
    author = Author(request.auth, body.session or session)
    return fact_out(*writing.fact_add(project=project, draft=draft, author=author))


@router.get("/facts", response=schemas.ItemsOut, auth=ANY_TOKEN)
def list_facts(request: TokenRequest, asked: Query[schemas.FactQuery]) -> HttpResponse:
    """Facts verified at the reader's commit, or else the project's branch. None is refuted."""
    project = request.auth.project
    reader = Reader(project, asked.commit.strip(), asked.session)
    facts = candidates(project, asked.q, asked.section and writing.section_named(asked.section))
    reading = facts_read(reader, facts, limit=asked.limit, offset=(asked.page - 1) * asked.limit)
    reader.was_given(reading.facts)
    page = {
        "items": [schemas.item_out(fact) for fact in reading.facts],
        "commit": reading.viewpoint.commit or None,
        "unchecked": reading.unchecked,
        "next": asked.page + 1 if reading.has_more else None,
    }
    return JsonResponse(page)


@router.get("/facts/export", auth=READERS)
def export_facts(request: TokenRequest) -> HttpResponse:
    """Every fact, whatever its status, with its history and its readers."""
    return HttpResponse(exporting.export(request.auth.project), content_type="application/json")


@router.post("/facts/import", response=Report)
def import_store(request: TokenRequest) -> Report:
    """The body is an export, or the original store's project_memory.json or incidents.json."""
    content = request_body(request)
    return store.store_import(
        project=request.auth.project, content=content, author=Author(request.auth)
    )


@router.post("/facts/import-notes", response=Report, auth=AGENTS)
def import_notes(request: TokenRequest, body: schemas.NotesIn) -> Report:
    """Imports the claims in CLAUDE.md, AGENTS.md and MEMORY.md, and reports the stale lines."""
    return notes.notes_import(
        project=request.auth.project, files=body.files, author=Author(request.auth)
    )


@router.get("/facts/settings", response=schemas.SettingsOut, auth=READERS)
def get_settings(request: TokenRequest) -> FactSettings:
    return FactSettings.of(request.auth.project)


@router.patch("/facts/settings", response=schemas.SettingsOut)
def update_settings(request: TokenRequest, body: schemas.SettingsIn) -> FactSettings:
    changes = body.model_dump(exclude_none=True)
    return reviewing.settings_update(
        project=request.auth.project, changes=changes, author=Author(request.auth)
    )


@router.post("/facts/undo", response=dict[str, int])
def undo_token(request: TokenRequest, body: schemas.UndoIn) -> dict[str, int]:
    """Takes back all that one token did to the facts in the last hours."""
    named = request.auth.project.tokens.filter(Q(name=body.token) | Q(hint=body.token[:10]))
    tokens = list(named[:2]) if body.token else []
    if len(tokens) != 1:
        raise CognetiError("Several tokens have that name.") if tokens else Http404
    return reviewing.token_undo(
        token=tokens[0], hours=body.hours, author=Author(request.auth)
    )._asdict()


@router.get("/facts/{fact}", response=FactOut, auth=ANY_TOKEN)
def get_fact(request: TokenRequest, fact: str, session: SessionKey = "") -> FactOut:
    """The fact on the project's branch, whatever its status, with its history."""
    project = request.auth.project
    return fact_out(fact_inspect(Reader(project, session_key=session), fact_named(project, fact)))


@router.post("/facts/{fact}/retract", response=RECEIPTS, auth=AGENTS)
@refusing_with_receipt
def retract_fact(
    request: TokenRequest, fact: str, body: schemas.ReasonIn, session: SessionKey = ""
) -> Status[Receipt]:
    """Answers 202 if the token is past its quota, and the retraction waits for an operator."""
    found, author = (
        fact_named(request.auth.project, fact),
        Author(request.auth, body.session or session),
    )
    return _receipt(
        retracting.fact_retract(
            fact=found, reason=body.reason, evidence=body.evidence, author=author
        )
    )


@router.post("/facts/{fact}/supersede", response=RECEIPTS, auth=AGENTS)
@refusing_with_receipt
def supersede_fact(request: TokenRequest, fact: str, body: schemas.SupersedeIn) -> Status[Receipt]:
    project = request.auth.project
    change = retracting.fact_supersede(
        fact=fact_named(project, fact),
        successor=None if body.by is None else fact_named(project, body.by),
        reason=body.reason,
        author=Author(request.auth, body.session),
    )
    return _receipt(change)


@router.post("/facts/{fact}/restore", response=FactOut)
def restore_fact(request: TokenRequest, fact: str, body: schemas.RestoreIn = NO_REASON) -> FactOut:
    found = fact_named(request.auth.project, fact)
    retracting.fact_restore(fact=found, reason=body.reason, author=Author(request.auth))
    return fact_out(found)


@router.put("/facts/{fact}/anchors", response=FactOut)
def set_anchors(request: TokenRequest, fact: str, body: schemas.AnchorsIn) -> FactOut:
    found = fact_named(request.auth.project, fact)
    writing.anchors_set(
        fact=found, anchors=parse_anchors(body.anchors), author=Author(request.auth)
    )
    return fact_out(found)


@router.post("/facts/{fact}/review", response=FactOut)
def review_fact(request: TokenRequest, fact: str, body: schemas.DecisionIn) -> FactOut:
    """Decides a retraction that waits, or a rewording that is held."""
    found = fact_named(request.auth.project, fact)
    reviewing.fact_decide(fact=found, approve=body.approve, author=Author(request.auth))
    return fact_out(found)


def _receipt(change: Change) -> Status[Receipt]:
    receipt = receipt_of(change)
    return Status(202 if receipt.pending else 200, receipt)
