"""What the commands say to mistyped input."""

from contextlib import nullcontext

import psycopg
import pytest
from django.core.exceptions import ValidationError
from psycopg.conninfo import make_conninfo
from typer.testing import CliRunner

from cogneti_web.cli import app
from cogneti_web.stack import database, schema
from monitor.accounts.access import user_create
from monitor.lib.errors import CognetiError
from monitor.models import Project
from tests.support.server import cogneti


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.setattr(schema, "ready", nullcontext)  # It would close the test's connection.
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["token", "create", "--project", "sh\udcf6p"], "not UTF-8"),
        (["token", "create", "--project", "shop", "--name", "n" * 500], "^name: .* 200"),
        (["project", "create", "SHOP"], "^A project with this name"),
        (["user", "create", "someone", "--role", "viewer"], "--password-stdin"),
    ],
)
def test_the_cause_is_named(run, words, cause):
    with pytest.raises(CognetiError, match=cause):
        run(*words)


def test_a_repository_that_is_not_there_is_remarked_on(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no folder" in run("project", "create", "mistyped", "--repo", "shpo").stderr
    assert Project.objects.get(name="mistyped").repo == str(tmp_path / "shpo")
    assert not run("project", "create", "here", "--repo", ".").stderr
    assert not run("project", "create", "remote", "--repo", "git@example.com:shop").stderr


def test_a_database_that_cannot_hold_every_script_is_refused(project, settings, monkeypatch):
    with psycopg.connect(settings.DSN, autocommit=True) as admin:
        admin.execute("CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'")
        monkeypatch.setenv("DATABASE_URL", make_conninfo(settings.DSN, dbname="latin"))
        with pytest.raises(CognetiError, match="LATIN1"), database.running():
            pass
        admin.execute("DROP DATABASE latin")


def test_a_mistyped_option_is_one_line():
    done = cogneti("up", "--prot", "80", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--port" in done.stderr


def test_a_users_name_cannot_differ_from_anothers_only_in_case(project, viewer):
    with pytest.raises(ValidationError, match="letter case"):
        user_create(username="Viewer", role="viewer", password=None)
