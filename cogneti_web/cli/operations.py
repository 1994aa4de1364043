import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, database, open_project, session_named
from cogneti_web.stack import home
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]

delete = typer.Typer(no_args_is_help=True, help="Delete a session or a project for good.")
app = typer.Typer()
app.add_typer(delete, name="delete")


@app.command()
def backup(file: Path) -> None:
    """Save everything as it is at one instant. The server may be running."""
    with _unmigrated_database():
        from monitor.operations.backups.saving import backup_create

        manifest = backup_create(path=file, folder=home.folder())
    print(f"Saved {manifest} to {file}.")


@app.command()
def restore(file: Path) -> None:
    """Fill an empty data folder from a backup of this or an earlier release."""
    from cogneti_web.stack.supervisor import sole_instance
    from monitor.operations.backups.archive import Backup

    with file.open("rb") as opened, sole_instance():
        found = Backup(opened)
        with _unmigrated_database():
            from monitor.operations.backups.restoring import backup_restore

            _refuse_if_in_use()
            backup_restore(backup=found, folder=home.folder())
        with database():  # Which migrates it.
            print(f"Restored {found.manifest}. Start the server with `cogneti up`.")


@app.command()
def redact() -> None:
    """Redact again all that is stored, by this version's rules. It cannot be undone."""
    with database():
        from cogneti_web.redacting import store_redact

        changed = store_redact()
    for name, count in changed.items():
        print(f"{name}: {count:,}")
    print(f"Redacted {counted(sum(changed.values()), 'row')}.")


@app.command()
def retention(
    days: Annotated[
        str | None, typer.Argument(help="How many days events are kept, or `off`.")
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Remove what is too old right away.")] = False,
    project: ProjectName = "default",
) -> None:
    """Show or set how long a project keeps events. The server removes older ones every hour."""
    with open_project(project) as found:
        from monitor.accounts.audit import COMMAND_LINE
        from monitor.operations.retention import project_prune
        from monitor.oversight.settings import project_update

        if days is not None:
            changes = {"retention_days": _days(days)}
            found = project_update(project=found, changes=changes, actor=COMMAND_LINE)
        kept = counted(found.retention_days, "day") if found.retention_days else "ever"
        print(f"Project {found} keeps events for {kept}.")
        if now:
            print(f"Removed {counted(sum(project_prune(found)), 'row')}.")


@delete.command("session")
def delete_session(session: str, project: ProjectName = "default", yes: Yes = False) -> None:
    """Delete a session with its subagents."""
    with open_project(project) as opened:
        from monitor.accounts.audit import COMMAND_LINE
        from monitor.oversight.deleting import session_delete

        found = session_named(opened, session)
        _confirm(f"the session {session!r} with its subagents", yes=yes)
        print(f"Deleted {session_delete(session=found, actor=COMMAND_LINE)}.")


@delete.command("project")
def delete_project(name: str, yes: Yes = False) -> None:
    """Delete a project with its sessions, memory, protocol and tokens."""
    with open_project(name) as found:
        from monitor.accounts.audit import COMMAND_LINE
        from monitor.oversight.deleting import project_delete

        _confirm(
            f"the project {found} and its {counted(found.sessions.count(), 'session')}", yes=yes
        )
        deleted = project_delete(project=found, name=found.name, actor=COMMAND_LINE)
        print(f"Deleted the project {found} ({deleted}).")


def _days(text: str) -> int | None:
    if not re.fullmatch(r"off|[1-9][0-9]{0,8}", text := text.strip().lower()):
        raise CognetiError(f"DAYS must be a number from 1, or `off`, not {text!r}")
    return None if text == "off" else int(text)


def _confirm(what: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise CognetiError(f"this would delete {what} for good; add --yes")
    typer.confirm(f"Delete {what} for good?", abort=True, err=True)


@contextmanager
def _unmigrated_database() -> Iterator[None]:
    import django
    from django.db import DatabaseError

    from cogneti_web.stack.database import running

    os.environ["DJANGO_SETTINGS_MODULE"] = "cogneti_web.settings"
    with running():
        django.setup()
        try:
            yield
        except DatabaseError as error:
            raise CognetiError(f"the database failed: {str(error).splitlines()[0]}") from error


def _refuse_if_in_use() -> None:
    """A server elsewhere may share an outside database. Call it before Django connects."""
    import psycopg

    from cogneti_web.stack.database import dsn

    others = """
        SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user
        AND backend_type = 'client backend' AND pid <> pg_backend_pid()
    """
    with psycopg.connect(dsn()) as connection:
        if connection.execute(others).rowcount:
            raise CognetiError("the database is in use; stop every Cogneti that runs on it first")
