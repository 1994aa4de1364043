import os
from enum import StrEnum
from typing import Annotated, Any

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
        str, typer.Option(metavar="NAME", help="By default, the token's or else `default`.")
    ] = "",
    url: Annotated[
        str, typer.Option(envvar="COGNETI_URL", help="A Cogneti on another machine.")
    ] = "",
    token: Annotated[
        str, typer.Option(envvar="COGNETI_TOKEN", help="An operator's token for --url.")
    ] = "",
) -> None:
    """Report how the sessions that worked on a branch turned out, as from a CI job."""
    if not branch.strip():
        raise CognetiError("--branch is empty")
    # A server has its own address in COGNETI_URL, and needs no token for its own database.
    if url and (token or url != os.environ.get("COGNETI_URL")):
        count = _remote(*remote(url, token), project, branch, result)
    else:
        count = _local(project, token, branch, result)
    if count:
        print(f"Reported the {result} of {count:,} session{'s' * (count > 1)} on {branch}.")
    else:
        print(f"No session on {branch} awaits an outcome.")  # A person's work must not fail a job.


def _local(name: str, token: str, branch: str, result: Outcome) -> int:
    with database():
        from monitor.audit import COMMAND_LINE
        from monitor.evidence.outcomes import branch_report

        project = local_project(name, token)
        marked = branch_report(project=project, branch=branch, outcome=result, actor=COMMAND_LINE)
        return len(marked)


def _remote(url: str, token: str, name: str, branch: str, result: Outcome) -> int:
    from monitor.cleaning.values import storable

    if name and (own := _ask(url, token, "GET /project", "name")).lower() != name.lower():
        raise CognetiError(f"the token is of the project {own!r}, not {name!r}")
    body = {"branch": storable(branch), "outcome": result}
    return len(_ask(url, token, "POST /outcomes", "items", body))


def _ask(url: str, token: str, route: str, field: str, body: object = None) -> Any:
    import httpx

    from monitor.engine.text import one_line

    method, path = route.split()
    try:
        reply = httpx.request(
            method,
            f"{url}/api/v1{path}",
            json=body,
            headers={"Authorization": f"Bearer {token}"},
            timeout=_SECONDS,
            trust_env=url.startswith("https:"),  # As in the hooks.
        )
    except httpx.HTTPError as error:
        raise CognetiError(f"{url} does not answer ({error})") from error
    try:
        return reply.json()[field]
    except (ValueError, LookupError, TypeError) as error:
        said = one_line(reply.text, 200)
        raise CognetiError(f"{url} answered {reply.status_code}: {said}") from error
