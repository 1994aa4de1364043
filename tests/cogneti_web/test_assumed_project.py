"""What a command says when `--project` is left out, and `default` is hardly the one meant."""

from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from cogneti_web.cli import app
from cogneti_web.stack import schema
from monitor.accounts.projects import project_create
from tests.support.hosts import git_repository


@pytest.fixture
def default(project):
    return project_create(name="default")


@pytest.fixture
def run(default, tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "ready", nullcontext)  # It would close the test's connection.
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.mark.parametrize("words", [["digest"], ["lens", "compile"], ["token", "create"]])
def test_the_project_of_the_folder_is_named(run, words, tmp_path, monkeypatch):
    folder = git_repository(tmp_path / "web")
    project_create(name="web shop", repo=str(folder))
    monkeypatch.chdir(folder)
    done = run(*words)
    assert "uses the project default" in done.stderr
    assert "--project 'web shop'" in done.stderr
    assert "Note" not in done.stdout
    assert not run(*words, "--project", "default").stderr


def test_projects_with_sessions_are_named_while_the_default_one_has_none(run, default, agent):
    assert not run("digest").stderr
    agent.send({"type": "stop"})
    assert run("digest").stderr.endswith("add --project shop.\n")
    default.sessions.create(key="own")
    assert not run("digest").stderr


def test_a_folder_that_is_gone_stops_nothing(run, tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert run("token", "create").stdout.startswith("cgn_")
