"""A test that asks for `project` gets the database, and one that asks for `server` gets it too.

With `server`, rows are really committed and the API fixtures speak HTTP to `cogneti up`.
"""

import inspect

import pytest
from django.core.management import call_command
from django.db import connection
from hypothesis import HealthCheck, is_hypothesis_test
from hypothesis import settings as hypothesis

from cogneti_web.stack import binaries, home, schema
from cogneti_web.stack.cluster import Cluster
from monitor.accounts.access import user_create
from monitor.accounts.projects import project_create
from tests.support.api import Api
from tests.support.browser import browser, new_page, visit  # noqa: F401
from tests.support.homes import remove_home
from tests.support.server import Server

hypothesis.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis.load_profile("seeded")

# A test is slow if it asks for one of these fixtures, or if its body calls one of these helpers.
SLOW_FIXTURES = set(
    "browser compose data_home fresh_home host running_server transactional_db validate".split()
)
SLOW_HELPERS = {"cogneti", "over_stdio", "require_sandbox", "runner", "Server"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # Once up, the server's periodic tasks change any committed rows, so its tests come last.
    items.sort(key=lambda item: "running_server" in item.fixturenames)
    for item in items:
        if _is_slow(item):
            item.add_marker(pytest.mark.slow)
        if "server" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True))
        elif "project" in item.fixturenames and not item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.django_db)


def _is_slow(item):
    return (
        item.path.parent.name == "fuzz"
        or is_hypothesis_test(item.function)
        or any(mark.kwargs.get("transaction") for mark in item.iter_markers("django_db"))
        or SLOW_FIXTURES.intersection(item.fixturenames)
        or SLOW_HELPERS.intersection(inspect.unwrap(item.function).__code__.co_names)
    )


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    with django_db_blocker.unblock(), schema.ready():
        call_command("flush", interactive=False)
        with django_db_blocker.block():
            yield


@pytest.fixture(scope="session")
def running_server(django_db_setup, django_db_blocker):
    with Server() as running:
        with django_db_blocker.unblock():
            _empty_database()
        yield running


@pytest.fixture
def server(running_server):
    """The whole stack: web, workers and beat, on the database that the test's ORM sees."""
    before = len(running_server.output)
    yield running_server
    print(running_server.output[before:])
    _win_deadlocks()


def _empty_database():
    _win_deadlocks()
    call_command("flush", interactive=False)


def _win_deadlocks():
    # Emptying the tables can deadlock with a periodic task. Whoever checks first gives way.
    with connection.cursor() as cursor:
        cursor.execute("SET deadlock_timeout = '30s'")


@pytest.fixture
def fresh_home(tmp_path):
    """The environment for commands with a data folder, and so a Postgres, of their own."""
    # On a machine with no Postgres, each would otherwise download one.
    postgres = binaries.locate(Cluster.of(home.folder()))
    yield {"COGNETI_HOME": str(tmp_path / "data"), "COGNETI_POSTGRES": str(postgres)}
    remove_home(tmp_path / "data")


@pytest.fixture
def project():
    return project_create(name="shop")


@pytest.fixture
def other_project(project):
    return project_create(name="payroll")


@pytest.fixture
def api_as(request, project):
    url = request.getfixturevalue("server").url if "server" in request.fixturenames else None
    return lambda role, of=project: Api(of, role, url)


@pytest.fixture
def agent(api_as):
    return api_as("agent")


@pytest.fixture
def api(api_as):
    """With an operator's token."""
    return api_as("operator")


@pytest.fixture
def viewer(project):
    return user_create(username="viewer", role="viewer", password=None, projects=[project])


@pytest.fixture
def operator(project):
    return user_create(username="operator", role="operator", password=None, projects=[project])


@pytest.fixture
def admin(project):
    return user_create(username="boss", role="admin", password=None)


@pytest.fixture
def outsider(other_project):
    return user_create(
        username="outsider", role="operator", password=None, projects=[other_project]
    )


@pytest.fixture
def hold_out(api):
    return lambda share: api.ok("PATCH", "/project", {"holdout": share})
