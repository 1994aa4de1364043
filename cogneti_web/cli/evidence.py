import os
from enum import StrEnum
from operator import itemgetter
from typing import Annotated

import typer

from cogneti_web.cli.common import database, local_project, remote
from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted

app = typer.Typer()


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
        count = _remote(url, token, project, branch, result)
    else:
        count = _local(project, token, branch, result)
    if count:
        print(f"Reported the {result} of {counted(count, 'session')} on {branch}.")
    else:
        print(f"No session on {branch} awaits an outcome.")  # A person's work must not fail a job.


def _local(name: str, token: str, branch: str, result: Outcome) -> int:
    with database():
        from monitor.accounts.audit import COMMAND_LINE
        from monitor.sessions.outcomes import branch_report

        project = local_project(name, token)
        marked = branch_report(project=project, branch=branch, outcome=result, actor=COMMAND_LINE)
        return len(marked)


def _remote(url: str, token: str, name: str, branch: str, result: Outcome) -> int:
    client = remote(url, token)
    if name and (own := client.ask("/api/v1/project", itemgetter("name"))).lower() != name.lower():
        raise CognetiError(f"the token is of the project {own!r}, not {name!r}")
    body = {"branch": storable(branch), "outcome": result}
    return len(client.ask("/api/v1/outcomes", itemgetter("items"), body))
