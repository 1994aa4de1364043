import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from cogneti_web import home
from cogneti_web.cli.common import database
from monitor.errors import CognetiError

app = typer.Typer()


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
