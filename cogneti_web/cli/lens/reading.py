from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName
from cogneti_web.cli.lens.options import Agent, SessionKey, opened
from memory.lens.rules.kinds import kind_named
from monitor.lib.errors import CognetiError

app = typer.Typer()


@app.command("compile")
def compile_(agent: Agent = "", session: SessionKey = "", project: ProjectName = "default") -> None:
    """Print the lens as an agent gets it."""
    with opened(project, session) as (found, by):
        from memory.lens import lenses

        if text := lenses.lens_read(project=found, agent=agent, session_key=by.session_key).text:
            print(text)


@app.command()
def inject(
    file: Annotated[Path, typer.Argument()] = Path("BOOT.md"),
    agent: Agent = "",
    session: SessionKey = "",
    project: ProjectName = "default",
) -> None:
    """Write the lens between the LIVE_STATE markers of a file, and change nothing else."""
    if not file.is_file():
        raise CognetiError(f"there is no file {file}; create it, or name another")
    with opened(project, session) as (found, by):
        from memory.lens import lenses
        from memory.lens.rules import boot_file

        lens = lenses.lens_read(project=found, agent=agent, session_key=by.session_key)
        boot_file.write_lens(file, lens.text)
        print(f"Entries in {file}: {len(lens.entries)}")


@app.command()
def status(agent: Agent = "", project: ProjectName = "default") -> None:
    """Count the entries, and list what needs attention."""
    with opened(project) as (found, _):
        from memory.lens import status

        print(status.status(found, agent))


@app.command("list")
def list_(
    kind: Annotated[str, typer.Argument(metavar="TYPE")] = "", project: ProjectName = "default"
) -> None:
    """Print each entry with its id, strongest first."""
    only = {"kind": kind_named(kind)} if kind else {}
    with opened(project) as (found, _):
        from memory.lens import status
        from memory.lens.models import Entry

        for entry in Entry.objects.filter(project=found, **only).strongest_first():
            print(status.describe(entry))


@app.command()
def due(
    peek: Annotated[bool, typer.Option("--peek", help="Leave them due.")] = False,
    agent: Agent = "",
    project: ProjectName = "default",
) -> None:
    """Print the prompts whose time has come, for your own scheduler to give to an agent."""
    with opened(project) as (found, _):
        from memory.lens import chores

        for prompt in chores.chores_take(project=found, agent=agent, peek=peek):
            print(prompt)


@app.command()
def decay(project: ProjectName = "default") -> None:
    """Run any refresh or consolidation that is due. Strength itself fades with no help."""
    with opened(project) as (found, _):
        from memory.lens import cycles, status

        cycles.cycles_run(project=found)
        print(status.status(found))
