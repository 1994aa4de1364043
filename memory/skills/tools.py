from typing import Annotated, Any

from pydantic import Field

from memory.skills import artifacts, excerpts, library, lookup, schemas, stats
from memory.skills.attempts import Attempt
from memory.skills.clusters import advice, listing
from memory.skills.models import Skill
from memory.skills.runs import Runner
from monitor.api.tools import Toolbox
from monitor.engine.text import one_line
from monitor.lib.paging import paginate
from monitor.models import Token

PAGE_SIZE = 10
# A failure is a warning, and must not crowd the answer out of an agent's context.
_FAILURE_TEXT = 1000

toolbox = Toolbox()


@toolbox.tool(writes=True)
def skills_lookup(token: Token, task: str, tests: str = "", session: str = "") -> schemas.AnswerOut:
    """Call before writing a self-contained Python function: it may be solved already.

    With `tests`, a solution comes back only if it passes them. If `verified` is false, test it
    yourself. `avoid` lists attempts that failed.
    """
    attempt = Attempt.of(token.project, task=task, tests=tests, author=token, session=session)
    found = lookup.skill_lookup(attempt=attempt, runner=Runner(token.project))
    answer = schemas.AnswerOut.model_validate(found)
    answer.avoid = list(map(_brief, answer.avoid))
    return answer


@toolbox.tool(writes=True)
def skills_store(
    token: Token,
    task: str,
    solution: str,
    tests: str,
    path: tuple[str, ...] = (),
    tools: tuple[str, ...] = (),
    model: str = "",
    fragments: Annotated[int, Field(ge=0, le=10**6)] = 0,
    context: str = "",
    session: str = "",
) -> dict[str, object]:
    """Run Python `tests` against a `solution` in a sandbox (standard library only), and keep the
    pass or the failure for later lookups.

    `path` lists the steps that led to it, and `fragments` counts the retrieved texts you used.
    """
    return library.skill_submit(
        attempt=Attempt.of(
            token.project, task=task, tests=tests, author=token, session=session, model=model
        ),
        runner=Runner(token.project),
        solution=solution,
        path=path,
        tools=tools,
        fragments=fragments,
        context=context,
    ).summary()


@toolbox.tool(writes=False)
def skills_list(token: Token, query: str = "", page: int = 1) -> dict[str, Any]:
    """List stored skills with weight and provenance, and the cache's hit rate and calls saved."""
    shown = paginate(stats.library(token.project, query), page, PAGE_SIZE)
    items = [
        schemas.SkillOut.model_validate(skill).model_dump(exclude={"solution", "retired_at"})
        | {"task": one_line(skill.task, 200)}
        for skill in shown.items
    ]
    return {"stats": stats.stats(token.project), "items": items, "next": shown.next}


@toolbox.tool(writes=True)
def skills_retire(token: Token, skill_id: int, reason: str) -> str:
    """Stop a skill from being returned, because it is wrong or out of date."""
    skill = Skill.objects.get(project=token.project, pk=skill_id)
    library.skill_retire(skill=skill, actor=token, reason=reason)
    return f"Skill {skill.pk} is retired."


@toolbox.tool(writes=False)
def skills_failures(token: Token, query: str = "", page: int = 1) -> schemas.FailurePage:
    """List negative skills: solutions that failed their tests, newest first."""
    found = paginate(stats.failures(token.project, query), page, PAGE_SIZE)
    shown = schemas.FailurePage.model_validate(found)
    shown.items = list(map(_brief, shown.items))
    return shown


@toolbox.tool(writes=False)
def failure_clusters(token: Token, query: str = "", page: int = 1) -> dict[str, Any]:
    """List the errors that this project's agents meet most, and the calls that got past them.

    `query` is a part of an error message.
    """
    shown = listing.clusters(listing.occurrences(token.project, query), page, PAGE_SIZE)
    items = []
    for cluster in shown.items:
        same = listing.occurrences(token.project).filter(cluster=cluster.cluster)
        remedies = (
            advice.remedies(same.filter(example__icontains=query)) if cluster.remedied else []
        )
        listed = [
            {"error": example.example, "calls": calls, "sessions": sessions}
            for calls, sessions, example in remedies[: advice.MAX_REMEDIES]
        ]
        items.append(schemas.ClusterOut.model_validate(cluster).model_dump() | {"remedies": listed})
    return {"items": items, "next": shown.next}


@toolbox.tool(writes=True)
def artifact_store(
    token: Token, text: str, name: str = "", session: str = ""
) -> schemas.ArtifactOut:
    """Keep a large result outside your context. Returns a short handle and a preview."""
    stored = artifacts.artifact_store(
        project=token.project, text=text, name=name, author=token, session=session
    )
    return schemas.ArtifactOut.model_validate(stored)


@toolbox.tool(writes=False)
def artifact_read(
    token: Token, handle: str, start: int = 1, end: int | None = None, offset: int | None = None
) -> excerpts.Range:
    """Read lines `start` to `end` of an artifact. To go on, pass `next_offset` as `offset`."""
    text = artifacts.artifact_open(project=token.project, handle=handle).text
    return excerpts.read(text, start=start, end=end, offset=offset)


@toolbox.tool(writes=False)
def artifact_search(
    token: Token, handle: str, pattern: str, regex: bool = False, start: int = 1
) -> excerpts.Matches:
    """Find the lines of an artifact that hold `pattern`, from line `start` on."""
    text = artifacts.artifact_open(project=token.project, handle=handle).text
    return excerpts.search(text, pattern, regex=regex, start=start)


def _brief(failure: schemas.FailureOut) -> schemas.FailureOut:
    long = ("task", "solution", "context")
    return failure.model_copy(
        update={name: getattr(failure, name)[:_FAILURE_TEXT] for name in long}
    )
