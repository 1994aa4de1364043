import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, database, open_project, session_named
from cogneti_web.cli.log_files import LogFiles
from monitor.cleaning.values import storable
from monitor.engine import PROFILES
from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted
from monitor.trajectories.parallel import replay_files
from monitor.trajectories.replay import Replay

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE...", help="Trajectories, hosts' own logs, or folders of them."),
]
Discover = Annotated[
    bool, typer.Option("--discover", help="Read the logs that your agent hosts have kept.")
]

app = typer.Typer()


@app.command()
def replay(
    files: Files = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line per session.")] = False,
    profile: Annotated[str, typer.Option(metavar="NAME", help=" or ".join(PROFILES))] = "",
    discover: Discover = False,
) -> None:
    """Score log files, with no server and no database."""
    if profile and profile not in PROFILES:
        raise CognetiError(f"there is no profile {profile!r}; choose {' or '.join(PROFILES)}")
    logs = LogFiles(files or [], discover=discover)
    sessions = replay_files(logs.sources, logs.read("Scoring"), PROFILES.get(profile))
    logs.has_events = bool(sessions)  # Other processes may have read them all.
    for session in sessions:
        print(json.dumps(session.summary()) if as_json else _describe(session))
    logs.conclude()


@app.command("import")
def import_files(
    files: Files = None,
    project: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="By default `default`, or with --discover, by repository."
        ),
    ] = "",
    discover: Discover = False,
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose sessions these are.")] = "",
) -> None:
    """Store log files as sessions. Importing a file again adds only what is new in it."""
    logs = LogFiles(files or [], discover=discover)
    with database():
        from cogneti_web.cli.importing import import_logs

        import_logs(
            logs, project_name=project, discover=discover, user=one_line(storable(user), 200)
        )
    logs.conclude()


@app.command()
def export(session: str, project: ProjectName = "default") -> None:
    """Print a session's trajectory as JSON Lines."""
    with open_project(project) as opened:
        from monitor.trajectories.export import trajectory

        found = session_named(opened, session)
        sys.stdout.writelines(trajectory(found))


def _describe(session: Replay) -> str:
    reading = session.reading
    score = f"health {reading.health:.0f}, {reading.state}" if reading else "not scored"
    name = one_line(session.session, 200) + (
        f" ({one_line(session.title)})" if session.title else ""
    )
    lines = [f"{name}: {counted(session.state.steps, 'step')}, {score}"]
    lines += (f"  step {each['step']}: {each['text']}" for each in session.reflections)
    return "\n".join(lines)
