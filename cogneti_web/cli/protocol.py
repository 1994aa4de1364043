from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, open_project
from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError

app = typer.Typer(no_args_is_help=True, help="A project's protocol, as a Markdown file.")


@app.command()
def load(
    file: Annotated[Path, typer.Argument(help="Such as AGENTS.md.")],
    project: ProjectName = "default",
) -> None:
    """Save a file as the next version. Its `cogneti` block, if it has one, sets the rules."""
    with file.open("rb") as opened, open_project(project) as found:
        from monitor.accounts.audit import COMMAND_LINE
        from monitor.protocol import document
        from monitor.protocol.versions import protocol_current, protocol_save

        current = protocol_current(found.pk)
        try:
            spec = document.parse(opened.read(document.MAX_BYTES + 1), current.spec)
        except CognetiError as error:
            raise CognetiError(f"{file}: {error}") from error
        note = storable(f"Loaded from {file.name}")[:200]
        saved = protocol_save(project=found, spec=spec, actor=COMMAND_LINE, note=note)
    print(f"{'Unchanged at' if saved.number == current.number else 'Saved as'} {saved}.")


@app.command()
def show(project: ProjectName = "default") -> None:
    """Print the protocol in the form that `load` reads."""
    with open_project(project) as found:
        from monitor.protocol import document
        from monitor.protocol.versions import protocol_current

        print(document.render(protocol_current(found.pk).spec), end="")
