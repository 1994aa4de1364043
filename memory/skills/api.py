from django.shortcuts import get_object_or_404
from ninja import Query, Router
from ninja.errors import HttpError

from memory.skills import artifacts, excerpts, library, lookup, schemas, stats
from memory.skills.attempts import Attempt
from memory.skills.clusters import listing
from memory.skills.errors import UnavailableError
from memory.skills.models import Artifact, Failure, Skill
from memory.skills.runs import Runner
from monitor.api.auth import AGENTS, ANY_TOKEN, OPERATORS, READERS, TokenRequest
from monitor.api.schemas import Paging, Text
from monitor.lib.paging import Page, paginate

router = Router(tags=["skills"], auth=ANY_TOKEN)


def _attempt(request: TokenRequest, body: schemas.LookupIn) -> Attempt:
    return Attempt.of(
        request.auth.project,
        task=body.task,
        tests=body.tests,
        author=request.auth,
        session=body.session or request.GET.get("session"),
        model=body.model,
    )


@router.post("/skills", response=schemas.SubmissionOut, auth=AGENTS, exclude_none=True)
def submit_skill(request: TokenRequest, body: schemas.SkillIn) -> dict[str, object]:
    """Runs the tests in the sandbox. A pass is stored as a skill, a failure as a negative skill."""
    try:
        submission = library.skill_submit(
            attempt=_attempt(request, body),
            runner=Runner(request.auth.project),
            **body.model_dump(include={"solution", "path", "tools", "fragments", "context"}),
        )
    except UnavailableError as error:
        raise HttpError(503, str(error)) from None
    return submission.summary()


@router.post("/skills/lookup", response=schemas.AnswerOut, auth=AGENTS)
def look_up_skill(request: TokenRequest, body: schemas.LookupIn) -> lookup.Answer:
    """With `tests`, only a solution that passes them is returned."""
    return lookup.skill_lookup(attempt=_attempt(request, body), runner=Runner(request.auth.project))


@router.get("/skills", response=schemas.SkillPage)
def list_skills(
    request: TokenRequest, paging: Query[Paging], q: Text = "", retired: bool = False
) -> Page[Skill]:
    skills = stats.library(request.auth.project, q, retired=retired)
    return paginate(skills, paging.page, paging.limit)


@router.get("/skills/stats", response=stats.Stats)
def get_skill_stats(request: TokenRequest) -> stats.Stats:
    return stats.stats(request.auth.project)


@router.get("/skills/failures", response=schemas.FailurePage)
def list_failures(request: TokenRequest, paging: Query[Paging], q: Text = "") -> Page[Failure]:
    return paginate(stats.failures(request.auth.project, q), paging.page, paging.limit)


@router.get("/skills/clusters", response=schemas.ClusterPage, auth=READERS)
def list_clusters(
    request: TokenRequest, paging: Query[Paging], q: Text = ""
) -> Page[listing.Cluster]:
    found = listing.occurrences(request.auth.project, q)
    return listing.clusters(found, paging.page, paging.limit)


@router.post("/skills/{int:skill}/retire", response=schemas.SkillOut, auth=AGENTS)
def retire_skill(request: TokenRequest, skill: int, body: schemas.RetireIn) -> Skill:
    found = get_object_or_404(Skill, project=request.auth.project, pk=skill)
    return library.skill_retire(skill=found, actor=request.auth, reason=body.reason)


@router.post("/skills/{int:skill}/restore", response=schemas.SkillOut, auth=OPERATORS)
def restore_skill(request: TokenRequest, skill: int) -> Skill:
    found = get_object_or_404(Skill, project=request.auth.project, pk=skill)
    return library.skill_restore(skill=found, actor=request.auth)


@router.post("/artifacts", response=schemas.ArtifactOut, auth=AGENTS)
def store_artifact(request: TokenRequest, body: schemas.ArtifactIn) -> Artifact:
    token = request.auth
    return artifacts.artifact_store(project=token.project, author=token, **body.model_dump())


@router.get("/artifacts/{artifact}", response=excerpts.Range)
def read_artifact(
    request: TokenRequest,
    artifact: str,
    start: int = 1,
    end: int | None = None,
    offset: int | None = None,
) -> excerpts.Range:
    """Lines `start` to `end`, or from a character `offset`, as far as one reply holds."""
    text = artifacts.artifact_open(project=request.auth.project, handle=artifact).text
    return excerpts.read(text, start=start, end=end, offset=offset)


@router.get("/artifacts/{artifact}/matches", response=excerpts.Matches)
def search_artifact(
    request: TokenRequest, artifact: str, pattern: Text, regex: bool = False, start: int = 1
) -> excerpts.Matches:
    text = artifacts.artifact_open(project=request.auth.project, handle=artifact).text
    return excerpts.search(text, pattern, regex=regex, start=start)
