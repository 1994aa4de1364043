import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from cogneti_web.stack import home
from monitor.hosts.connections import DEADLINE_SECONDS

Host = Literal["opencode", "claude-code", "openclaw", "codex", "copilot", "gemini-cli", "python"]
ForUser = Annotated[
    bool, typer.Option("--user", help="All your repositories, each by its git remote.")
]
_FOLDER_HELP = "The agent's work folder."

app = typer.Typer()


@app.command()
def connect(
    host: Host,
    project: Annotated[
        str, typer.Option(metavar="NAME", help="By default, the repository's or else `default`.")
    ] = "",
    folder: Annotated[
        Path, typer.Option("--dir", exists=True, file_okay=False, help=_FOLDER_HELP)
    ] = Path(),
    for_user: ForUser = False,
    url: Annotated[
        str, typer.Option(envvar="COGNETI_URL", help="A Cogneti on another machine.")
    ] = "",
    token: Annotated[str, typer.Option(envvar="COGNETI_TOKEN", help="Its agent token.")] = "",
    mcp: Annotated[bool, typer.Option(help="Also give the agent Cogneti's MCP tools.")] = True,
    deadline: Annotated[
        float, typer.Option(min=0.1, max=20, help="The seconds that an agent waits at most.")
    ] = DEADLINE_SECONDS,
) -> None:
    """Wire an agent host to Cogneti, in one folder or once for the user."""
    from cogneti_web.cli.targets import ConnectOptions, targets_for
    from monitor.hosts import connecting
    from monitor.hosts.plans import Site
    from monitor.hosts.setups import SETUPS

    folder, setup = folder.resolve(), SETUPS[host]
    site = Site(host, home.folder(), None if for_user else folder, with_mcp=mcp)
    setup.plan(site)  # A host that cannot be connected fails before a token is made.
    targets = targets_for(ConnectOptions(folder, for_user, project, url, token, deadline))
    plan = connecting.host_connect(site=site, targets={k: v for k, (_, v) in targets.items()})

    print(f"Connected {setup.title} to {url or home.server_url()}.")
    for place, (name, _) in targets.items():
        print(
            f"  {place} reports to {f'the project {name}' if name else 'the project of its token'}"
        )
    for path in plan.paths:
        print(f"  wrote {path}")
    print(setup.next_step)
    warnings = setup.obstacles(site) + [
        f"{path} is under git, and now holds paths of this machine (no token). "
        "Leave that change uncommitted, or use --user."
        for path in connecting.shared_with_team(site, plan)
    ]
    for warning in warnings:
        print(f"Note: {warning}", file=sys.stderr)


@app.command()
def disconnect(
    host: Annotated[Host | None, typer.Argument(help="By default, every one.")] = None,
    folder: Annotated[Path, typer.Option("--dir", help=_FOLDER_HELP)] = Path(),
    for_user: ForUser = False,
) -> None:
    """Undo `connect`, and put back the settings that were there."""
    from monitor.hosts import connecting
    from monitor.hosts.setups import SETUPS
    from monitor.hosts.wiring import Wiring

    scope = None if for_user else folder.resolve()
    where = f"in {scope}" if scope else "for this user"
    of_host = [site for site, _ in Wiring(home.folder()).installed() if host in (None, site.host)]
    sites = [site for site in of_host if site.folder == scope]
    for site in sites:
        connecting.host_disconnect(site=site)
        print(f"Disconnected {SETUPS[site.host].title} {where}.")
    if not sites:
        print(f"Nothing to disconnect {where}. `cogneti doctor` lists what is connected.")


@app.command()
def doctor() -> None:
    """Check the stack and each connected host, and say how to mend what is wrong."""
    from cogneti_web.cli.doctor import report

    report()
