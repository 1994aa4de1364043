"""Which project a discovered session goes to, whose it is, and what it is called."""

import shutil

import pytest

from monitor.engine.events import SessionStart
from monitor.models import Session
from monitor.trajectories import naming
from monitor.trajectories.sorting import Sorter
from tests.hosts.logs.samples import save
from tests.support.events import prompt, start
from tests.support.hosts import git, git_repository


@pytest.fixture
def repository(tmp_path, project):
    def made(path):
        folder = git_repository(tmp_path / path)
        git(folder, "commit", "--allow-empty", "-m", "Begin")
        return folder

    return made


def projects(*folders, only=None, **details):
    sorter = Sorter(only)
    starts = (SessionStart(session=str(each), cwd=str(each), **details) for each in folders)
    return [sorter.project_of(each) for each in starts]


def test_a_repository_gets_one_linked_project_with_its_worktrees_even_deleted(repository, tmp_path):
    blog = repository("blog")
    (blog / "src").mkdir()
    for name in ("beside", "deleted"):
        git(blog, "worktree", "add", "-q", tmp_path / name)
    shutil.rmtree(tmp_path / "deleted")
    folders = (tmp_path / "deleted", blog / "src", tmp_path / "beside", blog / ".worktrees/gone")
    [found] = set(projects(*folders, branch="deleted"))
    assert (found.name, found.repo) == ("blog", str(blog))


def test_a_teams_project_is_known_by_its_remote_and_never_by_its_name(repository, project):
    project.repo = "https://example.com/acme/shop.git"
    project.save()
    clone, namesake = repository("work/store"), repository("private/shop")
    git(clone, "remote", "add", "origin", "git@example.com:acme/shop.git")
    assert [each.name for each in projects(clone, namesake)] == ["shop", "shop-2"]
    assert projects(clone, namesake, only=project) == [project, None]


def test_work_outside_any_repository_stays_personal(repository, tmp_path, monkeypatch):
    home = repository("home")
    monkeypatch.setenv("HOME", str(home))
    (home / "taxes").mkdir()
    [found] = set(projects(home / "taxes", tmp_path, ""))
    assert found.name.startswith("personal")
    assert not found.repo


def test_a_stored_session_stays_where_it_is(repository, agent, project):
    blog = repository("blog")
    agent.send(start(), session=str(blog))
    assert projects(blog) == [project]


def test_an_owner_comes_from_the_home_folder_unless_a_hook_named_one(agent):
    agent.send(start(cwd="/Users/dev/shop"), session="a")
    agent.send(start(cwd="/Users/dev/shop", user="lead"), session="b")
    agent.send(start(cwd="/srv/shop"), session="c")
    naming.owners_assign(sessions=Session.objects.all())
    owners = dict(Session.objects.values_list("key", "user"))
    assert owners == {"a": "dev", "b": "lead", "c": naming.own_name()}


def test_a_title_is_the_hosts_latest_or_else_the_plans_heading(agent, tmp_path):
    for session in "ab":
        agent.send(
            prompt("Implement this plan:\n\n# Plan: Round the total\nFirst"), session=session
        )
    names = [{"id": "b", "thread_name": name} for name in ("Cart", "Tax")]
    naming.titles_assign(sessions=Session.objects.all(), index=save(tmp_path / "index", names))
    assert dict(Session.objects.values_list("key", "title")) == {"a": "Round the total", "b": "Tax"}
