"""The two ways to run a server: `cogneti up`, and the compose file's parts over Redis."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import psycopg
import pytest
from django.conf import settings
from django.test import Client
from psycopg.conninfo import make_conninfo

from cogneti_web.stack import database, home
from cogneti_web.stack.cluster import Cluster
from tests.support.compose import SERVICES, Container
from tests.support.programs import eventually
from tests.support.redis import Redis
from tests.support.server import Server, cogneti
from tests.support.site import Site


@dataclass
class Installation:
    site: Site
    env: dict  # For one more part.
    kills: dict[str, Callable]


def kill_postgres():
    Cluster.of(home.folder()).postmaster().kill()
    database.disconnect()


def cookie(value):
    return f"{settings.SESSION_COOKIE_NAME}={value}"


@pytest.fixture
def up(server, api, admin, tmp_path):
    client = Client()
    client.force_login(admin)
    session = client.cookies[settings.SESSION_COOKIE_NAME].value
    env = {"DATABASE_URL": settings.DSN, "COGNETI_SECRET_KEY": settings.SECRET_KEY}
    return Installation(
        Site(server.url, settings.DSN, api.token, cookie(session)),
        env | {"COGNETI_HOME": str(tmp_path)},
        {
            "web": lambda: server.service("web").kill(),
            "worker": lambda: server.service("worker").kill(),
            "postgres": kill_postgres,
        },
    )


@pytest.fixture
def compose(django_db_setup, django_db_blocker, tmp_path):
    """All start at once, on an empty database that no other worker serves."""
    with ExitStack() as stack:
        stack.enter_context(django_db_blocker.unblock())
        _administer("CREATE DATABASE composed")
        stack.callback(_administer, "DROP DATABASE composed WITH (FORCE)")
        redis = stack.enter_context(Redis(tmp_path))
        dsn = make_conninfo(settings.DSN, dbname="composed")
        env = {"DATABASE_URL": dsn, "REDIS_URL": redis.url}
        names = [name for name, service in SERVICES.items() if "build" in service]
        parts = {name: Container(name, tmp_path, env) for name in names}
        assert not any(part.is_healthy() for part in parts.values())
        for part in parts.values():
            stack.callback(_stop, part.launch())
        env |= {"COGNETI_HOME": str(tmp_path / "data")}
        token = cogneti("token", "create", "--role", "operator", env=env).stdout.strip()
        for part in parts.values():
            eventually(part.await_ready().is_healthy, 120)
        assert not (tmp_path / "data/postgres").exists()
        web = parts["web"]
        session = web.sign_in().cookies[settings.SESSION_COOKIE_NAME]
        kills = {
            "web": lambda: [process.kill() for process in web.descendants()],
            "worker": lambda: parts["worker"].service("worker").kill(),
            "redis": lambda: _kill_for_a_while(redis),
            "postgres": kill_postgres,
        }
        yield Installation(Site(web.url, dsn, token, cookie(session)), env, kills)


def _kill_for_a_while(redis):
    redis.kill()
    time.sleep(3)
    redis.start()  # As Docker would.


def _stop(part: Server):
    status = part.stop()
    print(part.output[-20_000:])
    assert status == 0


def _administer(statement):
    with psycopg.connect(settings.DSN, autocommit=True) as connection:
        connection.execute(statement)
