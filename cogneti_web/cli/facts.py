import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogneti_web.cli.common import ProjectName, open_project
from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError
from monitor.lib.files import read_bounded

if TYPE_CHECKING:
    from memory.facts.transfer.report import Report

MAX_FILE_BYTES = 128 << 20  # An export of as many facts as can be imported, with their history.

app = typer.Typer(no_args_is_help=True, help="Import, verify and export a project's facts.")


@app.command("import")
def import_facts(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Markdown notes, or stores in JSON."),
    ] = None,
    project: ProjectName = "default",
) -> None:
    """Import facts, and print the stale ones.

    With no files, it reads the branch's instruction files now, as a running server does.
    """
    with open_project(project) as found:
        from memory.changelog import Author
        from memory.facts.transfer.notes import notes_import
        from memory.facts.transfer.store import store_import
        from memory.facts.verification.following import mirror_fetch
        from monitor.accounts.audit import COMMAND_LINE

        mirror_fetch(found, wait=True)
        author = Author(COMMAND_LINE)
        if not files:
            _show(notes_import(project=found, files=None, author=author))
        for path in files or []:
            content = read_bounded(path, MAX_FILE_BYTES)
            if path.suffix.lower() == ".json":
                _show(store_import(project=found, content=content, author=author))
            else:
                _show(notes_import(project=found, files={str(path): content}, author=author))


@app.command()
def verify(project: ProjectName = "default") -> None:
    """Verify every fact on the project's branch, and print those that the code refutes."""
    with open_project(project) as found:
        from memory.facts.models import Cause, FactSettings
        from memory.facts.transfer.notes import facts_follow

        if not found.repo:
            raise CognetiError("The project has no repository.")
        facts_follow(found)
        known = FactSettings.of(found)
        if error := known.error or known.audit_error:
            raise CognetiError(error)
        for fact in found.facts.filter(cause=Cause.CODE).order_by("pk"):
            _print_stale(fact.origin or f"fact {fact.pk}", fact.text, fact.why_refuted)


@app.command()
def export(project: ProjectName = "default") -> None:
    """Print every fact as JSON, with its history and its readers."""
    with open_project(project) as found:
        from memory.facts.transfer import exporting

        sys.stdout.buffer.write(exporting.export(found) + b"\n")


def _show(report: "Report") -> None:
    for line in report.stale:
        _print_stale(line.origin, line.text, line.why)
    for line in report.skipped:
        print(f"{one_line(line.origin, 600)}: skipped: {line.why}", file=sys.stderr)
    print(report)


def _print_stale(origin: str, text: str, why: str) -> None:
    print(f"{one_line(origin, 600)}: stale: {one_line(text, 200)}\n    {one_line(why, 300)}")
