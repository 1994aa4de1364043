from pathlib import Path

from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError
from monitor.lib.files import write_atomically
from monitor.operations.backups import layout
from monitor.operations.backups.archive import Backup

# The rows that a server writes by merely starting, by table. Any other row is somebody's data.
_FIRST_START = {
    "monitor_project": "name = 'default'",
    "monitor_user": "password LIKE '!%'",
    "monitor_auditentry": "action ~ '^(created the|made a)' AND subject IN ('default', 'admin')",
    **dict.fromkeys(
        "auth_permission django_content_type django_session axes_accessattempt lens_cycle "
        "operations_job operations_process".split(),
        "true",
    ),
}
# Adapters drop an injection whose id they have seen, and saw more after the backup was made.
_IDS_SKIPPED = {"monitor_injection": 1_000_000}
_FIRST_START_FILES = ("secret-key", "url", "public-url")


@transaction.atomic
def backup_restore(*, backup: Backup, folder: Path) -> None:
    """All or nothing. It leaves the database as the backup's release had it, to be migrated."""
    migrations = layout.plan(backup.manifest.migrations, backup.name)
    models = layout.tables(migrations)
    expected = {name: set(layout.columns(model)) for name, model in models.items()}
    if expected != {name: set(table.columns) for name, table in backup.manifest.tables.items()}:
        raise CognetiError(f"{backup.name} does not have the tables that its migrations make")
    _check_files(backup, folder)
    _drop_unused_database()
    MigrationExecutor(connection).migrate([], plan=[(each, False) for each in migrations])
    try:
        _load(backup, models)
    except OperationalError:
        raise
    except DatabaseError as error:
        cause = one_line(str(error).splitlines()[0], 200)
        raise CognetiError(f"{backup.name} has rows that Postgres refuses: {cause}") from error
    for name in backup.manifest.files:
        content = backup.read(f"files/{name}").decode(errors="replace")
        write_atomically(folder / name, content)


def _check_files(backup: Backup, folder: Path) -> None:
    for name in set(backup.manifest.files).difference(_FIRST_START_FILES):
        if (path := folder / name).exists() and path.read_bytes() != backup.read(f"files/{name}"):
            raise CognetiError(f"{path} would be overwritten; restore into an empty data folder")


def _drop_unused_database() -> None:
    if not (migrations := layout.applied()):
        return
    names = [*layout.tables(layout.plan(migrations, "the database"))]
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK {layout.quoted(*names)}")
        for name in names:
            of_first_start = _FIRST_START.get(name, "false")
            cursor.execute(
                f"SELECT FROM {layout.quoted(name)} WHERE NOT ({of_first_start}) LIMIT 1"
            )
            if cursor.rowcount:
                raise CognetiError(
                    "the database already holds data, which restoring never overwrites; "
                    "point COGNETI_HOME, or DATABASE_URL if you use it, at an empty one"
                )
        cursor.execute(f"DROP TABLE {layout.quoted(*names)}, django_migrations")


def _load(backup: Backup, models: layout.Tables) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute("SET LOCAL statement_timeout = 0; SET CONSTRAINTS ALL DEFERRED")
        cursor.execute(f"TRUNCATE {layout.quoted(*models)}")  # A migration may have added rows.
        for name, table in backup.manifest.tables.items():
            statement = f"COPY {layout.quoted(name)} ({layout.quoted(*table.columns)}) FROM STDIN"
            with cursor.copy(statement) as copy:
                for chunk in backup.chunks(f"tables/{name}"):
                    copy.write(chunk)
            if table.last_id and (key := models[name]._meta.auto_field):
                query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
                cursor.execute(query, [name, key.column, table.last_id + _IDS_SKIPPED.get(name, 0)])
        connection.check_constraints()
        cursor.execute(f"ANALYZE {layout.quoted(*models)}")
