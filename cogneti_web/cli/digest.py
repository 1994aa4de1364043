from datetime import datetime
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, open_project

app = typer.Typer()


@app.command()
def digest(
    project: ProjectName = "default",
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DAY", help="Such as 2026-03-01, in UTC."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Print what stands out in a project's history, costliest first."""
    with open_project(project) as opened:
        from cogneti_web.digest import digest_of, reports

        found = digest_of(opened, since=since.date() if since else None)
    if as_json:
        print(reports.as_schema(found).model_dump_json())
    else:
        print(*reports.as_lines(found), reports.page_url(found), sep="\n")
