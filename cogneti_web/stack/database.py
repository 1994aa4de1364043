"""Provides a database: the one that DATABASE_URL names, or else the private Postgres."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from django.db import connections
from psycopg.conninfo import make_conninfo

from cogneti_web.stack import binaries, home
from cogneti_web.stack.cluster import Cluster
from cogneti_web.stack.keeper import lease_release, lease_take, stop_postmaster
from cogneti_web.stack.locks import exclusive, is_held, wait_until
from monitor.lib.errors import CognetiError

NAME = "cogneti"
START_SECONDS = 60
# With plain "C", Postgres would not know the upper and lower case of other scripts.
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
# Sized for a laptop, where the system's cache does the rest. ALTER SYSTEM overrides these.
SETTINGS = """
shared_buffers = 16MB
wal_buffers = 1MB
max_logical_replication_workers = 0
"""


def private_cluster() -> Cluster | None:
    return None if os.environ.get("DATABASE_URL") else Cluster.of(home.folder())


def dsn() -> str:
    cluster = private_cluster()
    return _private_dsn(cluster, NAME) if cluster else os.environ["DATABASE_URL"]


@contextmanager
def running() -> Iterator[None]:
    cluster = private_cluster()
    with _leased(cluster) if cluster else _reachable(dsn()):
        try:
            yield
        finally:
            disconnect()


def disconnect() -> None:
    for connection in connections.all(initialized_only=True):
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]


def revive() -> None:
    """Start a new keeper if the private Postgres has lost its own."""
    if (cluster := private_cluster()) and not is_held(cluster.keeper_lock):
        _start(cluster)


@contextmanager
def _reachable(url: str) -> Iterator[None]:
    try:
        with psycopg.connect(url, connect_timeout=10) as connection:
            encoding = connection.info.parameter_status("server_encoding")
    except psycopg.OperationalError as error:
        raise CognetiError(f"DATABASE_URL: {str(error).splitlines()[0]}") from error
    except psycopg.ProgrammingError:
        # Its message would repeat the password.
        raise CognetiError("DATABASE_URL is not of the form postgres://USER:PASS@HOST/DB") from None
    if encoding != "UTF8":  # Or it would fail later, at the first event in another script.
        raise CognetiError(f"DATABASE_URL: the database's encoding is {encoding}, not UTF8")
    yield


@contextmanager
def _leased(cluster: Cluster) -> Iterator[None]:
    lease = lease_take(cluster)
    try:
        _start(cluster)
        yield
    finally:
        lease_release(cluster, lease)


def _start(cluster: Cluster) -> None:
    with exclusive(cluster.folder / "start.lock"):
        if not is_held(cluster.keeper_lock):
            folder = binaries.locate(cluster)
            if cluster.version is None:
                _initialise(cluster, folder)
            stop_postmaster(cluster)
            with cluster.log.open("w") as log:
                cluster.log.chmod(0o600)
                subprocess.Popen(
                    [sys.executable, "-Pm", "cogneti_web.stack.keeper", cluster.folder, folder],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    start_new_session=True,
                )
        if not wait_until(lambda: _create_database(cluster), START_SECONDS):
            last = (cluster.log.read_text(errors="replace").strip().splitlines() or [""])[-1]
            raise CognetiError(f"Postgres did not start: {last} (see {cluster.log})")


def _initialise(cluster: Cluster, folder: Path) -> None:
    # Built aside, so that an interrupted first start leaves no half-made cluster.
    draft = cluster.folder / "data.new"
    shutil.rmtree(draft, ignore_errors=True)
    cluster.make_private(draft)
    options = ["--username", NAME, "--auth", "trust", "--encoding", "UTF8", "--locale", LOCALE]
    run = subprocess.run(
        [folder / "initdb", *options, draft],
        capture_output=True,
        text=True,
        check=False,
        **cluster.as_owner(),
    )
    if run.returncode:
        raise CognetiError(f"initdb failed: {' '.join(run.stderr.split())}")
    with (draft / "postgresql.conf").open("a") as configuration:
        configuration.write(SETTINGS)
    draft.rename(cluster.data)


def _create_database(cluster: Cluster) -> bool:
    """Whether the server answers. Its database is made on the first answer."""
    try:
        with psycopg.connect(_private_dsn(cluster, "postgres"), autocommit=True) as admin:
            if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [NAME]).rowcount:
                admin.execute(f"CREATE DATABASE {NAME}")
    except psycopg.OperationalError:
        return False
    return True


def _private_dsn(cluster: Cluster, database: str) -> str:
    return make_conninfo(host=str(cluster.sockets), port=5432, user=NAME, dbname=database)
