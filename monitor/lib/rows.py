"""Plain SQL for what every hook does: compiling a queryset costs more than running it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from operator import attrgetter, ne
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from django.contrib.postgres.fields import ArrayField
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState
from psycopg import Connection, Cursor
from psycopg.pq import Format
from psycopg.types.json import Jsonb, set_json_loads

Row = TypeVar("Row", bound=models.Model)


def fetch(
    sql: str, params: Sequence[Any] | Mapping[str, Any], *, is_large: bool = False
) -> list[tuple[Any, ...]]:
    """Binds on the server, unlike Django's own cursors, so that a statement can be prepared."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    make = _cursor.__wrapped__ if is_large else _cursor
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    return list(wrap(make(database.connection, sql)).execute(sql, params).fetchall())


@lru_cache(maxsize=128)
def _cursor(connection: Connection[Any], sql: str) -> Cursor[Any]:
    """A cursor that is kept keeps its statement's converters, and also its last parameters."""
    cursor = Cursor(connection)
    cursor.format = Format.BINARY
    set_json_loads(msgspec.json.decode, cursor)
    return cursor


def as_json(value: Any) -> Jsonb:
    return Jsonb(value, dumps=msgspec.json.encode)


class Table(Generic[Row]):
    """Reads and writes a model's rows by its own list of fields, so no SQL repeats that list."""

    def __init__(self, model: type[Row]) -> None:
        self._model = model
        self._fields = model._meta.concrete_fields
        self._names = [field.attname for field in self._fields]
        self.name = model._meta.db_table
        self.columns = ", ".join(f'{self.name}."{field.column}"' for field in self._fields)
        self.width = len(self._fields)
        self.snapshot = attrgetter(*self._names)
        self._writers = [_Writer.of(*each) for each in enumerate(self._fields)]

    def load(self, values: Sequence[Any]) -> Row:
        """`values` are those of `columns`. Like unpickling, it skips the slow `__init__`."""
        row = self._model.__new__(self._model)
        vars(row).update(zip(self._names, values, strict=True), _state=ModelState())
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        return row

    def update(self, row: Row, since: Sequence[Any]) -> tuple[str, list[Any]]:
        """The statement that saves the fields assigned since a `snapshot`, with its parameters."""
        values = self.snapshot(row)
        changed = [*compress(self._writers, map(ne, values, since))]
        assignments = ", ".join([each.assignment for each in changed])
        params = [as_json(values[at]) if is_json else values[at] for at, _, is_json in changed]
        return f"UPDATE {self.name} SET {assignments} WHERE id = %s", [*params, row.pk]


class _Writer(NamedTuple):
    position: int
    assignment: str
    is_json: bool

    @classmethod
    def of(cls, position: int, field: "models.Field[Any, Any]") -> "_Writer":
        """Lists travel as JSON, since psycopg writes arrays in Python."""
        is_array, value = isinstance(field, ArrayField), "%s"
        if is_array:
            kind = field.db_type(connections[DEFAULT_DB_ALIAS])
            value = f"ARRAY(SELECT jsonb_array_elements_text(%s))::{kind}"
        is_json = is_array or isinstance(field, models.JSONField)
        return cls(position, f'"{field.column}" = {value}', is_json)
