import math

from ninja import Query, Router

from monitor.api.auth import AGENTS, ANY_TOKEN, OPERATORS, READERS, TokenRequest
from monitor.api.schemas import Paging
from monitor.api.sessions import session_or_404
from monitor.lib.paging import Page, paginate
from monitor.protocol import rounds, runs, schemas
from monitor.protocol.exchange import Answer, Begin, Order
from monitor.protocol.models import Phase, Round, Version
from monitor.protocol.samples import ModelFit, model_fits
from monitor.protocol.spec import Spec
from monitor.protocol.trial import Trial, rules_try
from monitor.protocol.versions import protocol_amend, protocol_current

router = Router(tags=["protocol"])


@router.get("/protocol", response=schemas.ProtocolOut, auth=ANY_TOKEN)
def get_protocol(request: TokenRequest) -> schemas.ProtocolOut:
    return _protocol_out(protocol_current(request.auth.project_id))


@router.put("/protocol", response=schemas.ProtocolOut, auth=OPERATORS)
def put_protocol(request: TokenRequest, body: schemas.ProtocolIn) -> schemas.ProtocolOut:
    """Sets `text`, `reload_every` and `rounds`. Any other setting stays unless it is given."""
    token, given = request.auth, body.model_fields_set | {"reload_every", "rounds"}
    changes = body.model_dump(include=given - {"version"})
    saved = protocol_amend(project=token.project, changes=changes, actor=token, base=body.version)
    return _protocol_out(saved)


@router.post("/protocol/trial", response=schemas.TrialOut, auth=OPERATORS)
def try_protocol(request: TokenRequest, body: Spec) -> Trial:
    """What a draft's rules would have caught in the newest sessions."""
    return rules_try(request.auth.project, body)


@router.get("/protocol/half-life", response=list[schemas.HalfLifeOut], auth=READERS)
def get_half_life(request: TokenRequest) -> list[schemas.HalfLifeOut]:
    project = request.auth.project_id
    return [_half_life_out(each) for each in model_fits(project, protocol_current(project).spec)]


@router.post("/sessions/{encoded:session}/rounds", response=Answer, auth=AGENTS)
def report_round(request: TokenRequest, session: str, body: schemas.ReportIn) -> Answer:
    """Closes a round. Give `round`, and a retry gets the first reply and counts once."""
    return rounds.round_report(
        session=session_or_404(request, session),
        findings=body.findings,
        number=body.round,
        notes=body.notes,
    )


@router.get("/sessions/{encoded:session}/rounds", response=schemas.RoundPage, auth=READERS)
def list_rounds(request: TokenRequest, session: str, paging: Query[Paging]) -> Page[Round]:
    found = Round.objects.filter(tracker=session_or_404(request, session).pk)
    return paginate(found, paging.page, paging.limit)


@router.patch("/sessions/{encoded:session}/rounds", response=Answer, auth=OPERATORS)
def control_rounds(request: TokenRequest, session: str, body: schemas.PhaseIn) -> Answer:
    """Pauses, resumes or stops the rounds."""
    found = session_or_404(request, session)
    return rounds.rounds_control(session=found, phase=Phase(body.phase), actor=request.auth)


@router.post("/runs", response=Order, auth=AGENTS)
def begin_run(request: TokenRequest, body: Begin) -> Order:
    """For `cogneti rounds run` on another machine."""
    return runs.run_begin(project=request.auth.project, begin=body)


@router.post("/runs/{encoded:session}", response=Order, auth=AGENTS)
def advance_run(request: TokenRequest, session: str, body: schemas.AdvanceIn) -> Order:
    return runs.run_advance(session=session_or_404(request, session), attempt=body.attempt)


def _protocol_out(version: Version) -> schemas.ProtocolOut:
    return schemas.ProtocolOut(version=version.number, **version.content)


def _half_life_out(each: ModelFit) -> schemas.HalfLifeOut:
    figures = (each.fit.half_life, *each.fit.interval) if each.fit else (math.inf,) * 3
    half_life, low, high = (None if math.isinf(one) else round(one, 2) for one in figures)
    return schemas.HalfLifeOut(
        model=each.model,
        rounds=len(each.samples),
        enough_data=each.fit is not None,
        half_life=half_life,
        low=low,
        high=high,
        reload_after=each.reload_after,
    )
