from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import msgspec
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from monitor.lib.errors import CognetiError
from monitor.operations.backups import archive, layout
from monitor.operations.backups.archive import Manifest, Table

# A server's own settings must neither change how values are written nor cut the work short.
_SNAPSHOT = """
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL datestyle = ISO;
    SET LOCAL intervalstyle = postgres;
    SET LOCAL extra_float_digits = 3;
    SET LOCAL statement_timeout = 0;
"""


def backup_create(*, path: Path, folder: Path) -> Manifest:
    """Saves the database as it is at one instant. It changes nothing, and so does not migrate."""
    with archive.created(path) as output, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(_SNAPSHOT)
        now, migrations = timezone.now(), layout.applied()
        if not migrations:
            raise CognetiError(f"there is nothing to back up: the database of {folder} is empty")
        models = layout.tables(layout.plan(migrations, "the database"))
        cursor.execute(f"LOCK {layout.quoted(*models)} IN ACCESS SHARE MODE")  # Against migrating.
        tables = {name: _save_table(output, name, model) for name, model in models.items()}
        files = _save_files(output, folder)
        manifest = Manifest(archive.FORMAT, version("cogneti"), now, migrations, tables, files)
        output.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
    return manifest


def _save_table(output: ZipFile, name: str, model: type[Model]) -> Table:
    columns, last_id = layout.columns(model), None
    statement = f"COPY {layout.quoted(name)} ({layout.quoted(*columns)}) TO STDOUT"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with (
            archive.member_writer(output, f"tables/{name}") as file,
            cursor.copy(statement) as copy,
        ):
            file.writelines(copy)
        rows = cursor.rowcount
        if key := model._meta.auto_field:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, [name, key.column])
            (last_id,) = cursor.fetchone()
    return Table(columns, rows, last_id)


def _save_files(output: ZipFile, folder: Path) -> list[str]:
    saved = []
    for path in (path for pattern in archive.KEPT_FILES for path in sorted(folder.glob(pattern))):
        name = path.relative_to(folder).as_posix()
        with suppress(FileNotFoundError):  # A hook has emptied its spool meanwhile.
            output.writestr(f"files/{name}", path.read_bytes())
            saved.append(name)
    return saved
