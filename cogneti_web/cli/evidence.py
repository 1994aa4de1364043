from enum import StrEnum
from typing import Annotated

import typer

from cogneti_web.cli.common import database, local_project, remote
from monitor.errors import CognetiError

app = typer.Typer()
_SECONDS = 60


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"


@app.command()
def outcome(
    result: Annotated[Outcome, typer.Argument(metavar="success|failure", case_sensitive=False)],
    branch: Annotated[str, typer.Option(metavar="NAME", help="The branch that was tested.")],
    project: Annotated[
        str, typer.Option(metavar="NAME", help="A local project, in place of the token's.")
    ] = "",
    url: Annotated[str, typer.Option(help="A Cogneti on another machine.")] = "",
    token: Annotated[
        str, typer.Option(envvar="COGNETI_TOKEN", help="An operator's token for --url.")
    ] = "",
) -> None:
    """Report how the sessions that worked on a branch turned out, as from a CI job."""
    if not branch.strip():
        raise CognetiError("--branch is empty")
    count = _remote(url, token, branch, result) if url else _local(project, token, branch, result)
    if count:
        print(f"Reported the {result} of {count:,} session{'s' * (count > 1)} on {branch}.")
    else:
        print(f"No session has worked on {branch}.")  # A person's branch must not fail the job.


def _local(name: str, token: str, branch: str, result: Outcome) -> int:
    with database():
        from monitor.audit import COMMAND_LINE
        from monitor.evidence.outcomes import branch_report

        project = local_project(name, token)
        marked = branch_report(project=project, branch=branch, outcome=result, actor=COMMAND_LINE)
        return len(marked)


def _remote(url: str, token: str, branch: str, result: Outcome) -> int:
    import httpx

    from monitor.cleaning.values import storable
    from monitor.engine.text import one_line

    url, token = remote(url, token)
    try:
        reply = httpx.post(
            f"{url}/api/v1/outcomes",
            json={"branch": storable(branch), "outcome": result},
            headers={"Authorization": f"Bearer {token}"},
            timeout=_SECONDS,
            trust_env=url.startswith("https:"),  # As in the hooks.
        )
    except httpx.HTTPError as error:
        raise CognetiError(f"{url} does not answer ({error})") from error
    try:
        return len(reply.json()["items"])
    except (ValueError, LookupError, TypeError) as error:
        said = one_line(reply.text, 200)
        raise CognetiError(f"{url} answered {reply.status_code}: {said}") from error
