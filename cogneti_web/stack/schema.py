"""Gives a command a database that is ready to use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from cogneti_web.stack import database

_MIGRATION_LOCK = 0x636F676E


@contextmanager
def ready() -> Iterator[None]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "cogneti_web.settings"
    with database.running():
        django.setup()
        with alone():
            _migrate()
        yield


@contextmanager
def alone() -> Iterator[None]:
    """Makes commands that start together take turns, on whatever machine they run."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        yield
        cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def _migrate() -> None:
    from monitor.accounts.projects import DEFAULT_PROJECT, project_create
    from monitor.models import Project

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, skip_checks=True)
    if not Project.objects.exists():
        project_create(name=DEFAULT_PROJECT)
