from django.db.models import prefetch_related_objects
from ninja import Query, Router

from memory.changelog import Author
from memory.lens import curiosities, entries, feedback, lenses, review
from memory.lens.history import entries_named
from memory.lens.models import Change, Entry, EntryAction, Settings
from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.wording import Lens
from memory.lens.schemas import (
    ChangePage,
    EntryFilter,
    EntryIn,
    EntryOut,
    EntryPage,
    EvidenceIn,
    FeedbackIn,
    LensOut,
    Reader,
    Signed,
)
from memory.text.cleaning import clean
from monitor.api.auth import AGENTS, ANY_TOKEN, OPERATORS, TokenRequest
from monitor.api.schemas import Paging
from monitor.lib.paging import Page, paginate
from monitor.models import TokenRole

router = Router(tags=["lens"], auth=AGENTS)


def _author(request: TokenRequest, body: Signed | None = None) -> Author:
    return Author(request.auth, (body and body.session) or request.GET.get("session"))


@router.get("/lens", response=LensOut, auth=ANY_TOKEN)
def get_lens(request: TokenRequest, reader: Query[Reader]) -> Lens:
    """The lens as an agent gets it. Later feedback with no `ids` goes to the entries in it."""
    return lenses.lens_read(
        project=request.auth.project,
        agent=reader.agent,
        session_key=reader.session,
        token_id=request.auth.pk,
        acts=request.auth.role != TokenRole.VIEWER,
    )


@router.post("/lens/feedback", response=EntryPage)
def give_feedback(request: TokenRequest, body: FeedbackIn) -> dict[str, list[Entry]]:
    """Strengthens or weakens the named entries, or those that the session was shown."""
    changed = feedback.feedback_give(
        project=request.auth.project,
        value=body.value,
        context=body.context or "",
        keys=body.ids,
        agent=body.agent or "",
        by=_author(request, body),
    )
    prefetch_related_objects(changed, "conflicts", "answer")
    return {"items": changed}


@router.get("/lens/entries", response=EntryPage, auth=ANY_TOKEN)
def list_entries(request: TokenRequest, query: Query[EntryFilter]) -> Page[Entry]:
    """Newest first."""
    rows = Entry.objects.filter(project=request.auth.project).open_to(request.auth).order_by("-pk")
    rows = rows.filter(kind=query.kind) if query.kind else rows
    rows = rows.seen_by(query.agent) if query.agent else rows
    return paginate(rows.prefetch_related("conflicts", "answer"), query.page, query.limit)


@router.post("/lens/entries", response=EntryOut)
def add_entry(request: TokenRequest, body: EntryIn) -> Entry:
    """A near-duplicate reinforces the entry that it repeats, and that entry is the reply."""
    return entries.entry_add(
        project=request.auth.project,
        kind=body.kind,
        text=body.text,
        confidence=body.confidence,
        domain=body.domain or "",
        agent=body.agent or "",
        by=_author(request, body),
    ).entry


@router.get("/lens/entries/{id}", response=EntryOut, auth=ANY_TOKEN)
def get_entry(request: TokenRequest, id: str) -> Entry:
    return entries_named(request.auth.project, [id], request.auth)[0]


@router.get("/lens/entries/{id}/history", response=ChangePage, auth=ANY_TOKEN)
def get_history(request: TokenRequest, id: str, paging: Query[Paging]) -> Page[Change]:
    """An agent's token gets no words of other agents that an operator has not accepted."""
    page = paginate(get_entry(request, id).history.all(), paging.page, paging.limit)
    reader = _author(request)
    if review.must_wait(reader, Settings.of(request.auth.project)):
        agents = request.auth.project.tokens.filter(role=TokenRole.AGENT)
        others = {str(Author(token)) for token in agents} - {str(reader)}
        for change in page.items:
            if change.actor in others and change.action != EntryAction.ACCEPTED:
                change.text = change.session_key = ""
    return page


@router.post("/lens/entries/{id}/evolve", response=EntryOut)
def evolve(request: TokenRequest, id: str, body: EvidenceIn) -> Entry:
    return curiosities.curiosity_evolve(
        project=request.auth.project, key=id, evidence=clean(body.text), by=_author(request, body)
    )


@router.post("/lens/entries/{id}/resolve", response=EntryOut)
def resolve(request: TokenRequest, id: str, body: EvidenceIn) -> Entry:
    return curiosities.curiosity_resolve(
        project=request.auth.project,
        key=id,
        text=body.text,
        into=EntryKind(body.into or EntryKind.PERCEPTION),
        by=_author(request, body),
    )


@router.post("/lens/entries/{id}/pin", response=EntryOut, auth=OPERATORS)
def pin(request: TokenRequest, id: str) -> Entry:
    return entries.entry_pin(project=request.auth.project, key=id, pinned=True, by=_author(request))


@router.post("/lens/entries/{id}/unpin", response=EntryOut, auth=OPERATORS)
def unpin(request: TokenRequest, id: str) -> Entry:
    return entries.entry_pin(
        project=request.auth.project, key=id, pinned=False, by=_author(request)
    )


@router.post("/lens/entries/{id}/restore", response=EntryOut, auth=OPERATORS)
def restore(request: TokenRequest, id: str) -> Entry:
    return entries.entry_restore(project=request.auth.project, key=id, by=_author(request))
