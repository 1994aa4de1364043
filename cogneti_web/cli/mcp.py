from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import remote
from cogneti_web.stack import home
from monitor.hosts.connections import Connections

app = typer.Typer()


@app.command()
def mcp(
    project: Annotated[
        str, typer.Option(metavar="NAME", help="A local project, in place of the folder's.")
    ] = "",
    folder: Annotated[
        Path, typer.Option("--dir", exists=True, file_okay=False, help="The agent's work folder.")
    ] = Path(),
    url: Annotated[str, typer.Option(help="A Cogneti on another machine.")] = "",
    token: Annotated[str, typer.Option(envvar="COGNETI_TOKEN", help="A token of its.")] = "",
    all_tools: Annotated[
        bool, typer.Option("--all-tools", help="List every tool, and not only the core.")
    ] = False,
) -> None:
    """Serve facts, lens, skills and rounds to an agent, as an MCP server on stdio."""
    from cogneti_web.mcp import stdio

    folder = folder.resolve()
    if not (project or url or token):
        connections = Connections(home.folder())
        if target := connections.target_for(folder):
            url, token = target.url, target.token
        elif connections.targets():
            stdio.serve_nothing(folder)
            return
    if url:
        stdio.serve(stdio.Relay(remote(url, token)), folder, all_tools=all_tools)
        return
    with stdio.Local(project=project or "default", secret=token.strip(), folder=folder) as local:
        if not token:
            local.list()  # A mistyped project fails here, where a person sees it.
        stdio.serve(local, folder, all_tools=all_tools)
