import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName
from cogneti_web.cli.lens.options import Agent, opened
from monitor.lib.files import write_atomically

app = typer.Typer()
# Taken before Django sets the process's zone to UTC.
LOCAL_ZONE = datetime.now().astimezone().tzinfo


@app.command("import")
def import_(
    file: Path,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start their decay now.")] = False,
    agent: Agent = "",
    project: ProjectName = "default",
) -> None:
    """Read a metacognition.json of version 1, 2 or 3. Importing it twice adds nothing."""
    from memory.lens.rules.files import read_file

    records = read_file(file, LOCAL_ZONE)
    with opened(project) as (found, _):
        from memory.lens.importing import records_import

        added = records_import(project=found, records=records, agent=agent, fresh=fresh)
        print(f"Entries: {len(added)} imported, {len(records) - len(added)} already here.")
        if faded := sum(entry.status == "faded" for entry in added):
            advice = "To bring them back, import with --fresh."
            print(f"Faded since they were last used: {faded}. {advice}", file=sys.stderr)


@app.command()
def migrate(agent: Agent = "", project: ProjectName = "default") -> None:
    """Import memory/metacognition.json, where the original keeps its entries."""
    import_(Path("memory/metacognition.json"), False, agent, project)


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
    agent: Agent = "",
    project: ProjectName = "default",
) -> None:
    """Write the entries and their history as a metacognition.json of version 1."""
    with opened(project) as (found, _):
        from memory.lens import exporting
        from memory.text.cleaning import clean_name

        text = exporting.export(found, LOCAL_ZONE, clean_name(agent))
    if file:
        write_atomically(file, f"{text}\n")
    else:
        print(text)
