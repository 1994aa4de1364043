"""The tables that a given set of migrations makes."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.migration import Migration
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError

Key = tuple[str, str]  # An app, and the name of one of its migrations.
Tables = dict[str, type[Model]]


def applied() -> list[Key]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def plan(keys: Collection[Key], source: str) -> list[Migration]:
    """Those migrations in the order to apply them. `source` is what to blame for unknown ones."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if unknown := sorted(set(keys) - graph.nodes.keys()):
        name = one_line(".".join(unknown[0]), 100)
        raise CognetiError(f"{source} is of a newer Cogneti (it has {name}); upgrade this one")
    if any(parent.key not in keys for key in keys for parent in graph.node_map[key].parents):
        raise CognetiError(f"{source} lacks a migration that its others depend on")
    everything = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    return [each for each, _ in everything if (each.app_label, each.name) in keys]


def tables(migrations: list[Migration]) -> Tables:
    state = ProjectState()
    for migration in migrations:
        migration.mutate_state(state, preserve=False)
    models = state.apps.get_models(include_auto_created=True)
    return {each._meta.db_table: each for each in models if each._meta.managed}


def columns(model: type[Model]) -> list[str]:
    fields = model._meta.local_concrete_fields
    return [field.column for field in fields if field.column and not field.generated]


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))
