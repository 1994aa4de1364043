"""The `cogneti` command. Django is imported only inside the commands that need it."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from cogneti_web.cli import (
    accounts,
    audit,
    calibration,
    connect,
    digest,
    evidence,
    facts,
    learn,
    lens,
    mcp,
    operations,
    protocol,
    rounds,
    skills,
    trajectories,
    trial,
    up,
)
from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in (
    up,
    connect,
    audit,
    trajectories,
    learn,
    digest,
    mcp,
    skills,
    evidence,
    trial,
    calibration,
    accounts,
    operations,
):
    app.add_typer(module.app)
for name, module in {"facts": facts, "lens": lens, "rounds": rounds, "protocol": protocol}.items():
    app.add_typer(module.app, name=name)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("cogneti"))
        raise typer.Exit


@app.callback()
def cogneti(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Watch AI agents from outside, and tell them when they are degrading."""


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        if message := error.format_message():  # There is none where help was shown in its place.
            print(f"cogneti: {one_line(message, 500)}", file=sys.stderr)
        sys.exit(error.exit_code)
    except typer.Abort:
        sys.exit("cogneti: cancelled")
    except (CognetiError, OSError) as error:
        sys.exit(f"cogneti: {error}")
