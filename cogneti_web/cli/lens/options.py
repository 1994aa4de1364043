import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from cogneti_web.cli.common import open_project

if TYPE_CHECKING:
    from memory.changelog import Author
    from monitor.models import Project

# Or `-1`, and a text that starts with a dash, would be taken for options.
DASHES_ALLOWED = {"ignore_unknown_options": True}
_OPTION = re.compile(r"--[\w-]+(=\S*)?")


def not_an_option(text: str) -> str:
    if _OPTION.fullmatch(text):
        raise typer.BadParameter(f"there is no option {text}")
    return text


Id = Annotated[str, typer.Argument(metavar="ID")]
Text = Annotated[str, typer.Argument(callback=not_an_option)]
Confidence = Annotated[float | None, typer.Argument(help="From 0 to 1.")]
Domain = Annotated[str, typer.Argument(callback=not_an_option, help="Such as testing.")]
Agent = Annotated[str, typer.Option(metavar="NAME", help="One agent, not the whole project.")]
SessionKey = Annotated[str, typer.Option("--session", metavar="ID", help="The session at work.")]


@contextmanager
def opened(project: str, session: str = "") -> Iterator[tuple["Project", "Author"]]:
    with open_project(project) as found:
        from memory.changelog import Author
        from monitor.accounts import audit

        yield found, Author(audit.COMMAND_LINE, session)
