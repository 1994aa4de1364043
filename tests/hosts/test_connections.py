import pytest

from monitor.hosts.connections import Connections, Target
from monitor.hosts.runtime.places import remote_place
from monitor.lib.errors import CognetiError
from tests.support.hosts import git, git_repository

SHOP, PAYROLL = Target("", "cgn_shop"), Target("https://cogneti.example", "cgn_payroll")


@pytest.fixture
def connections(tmp_path):
    return Connections(tmp_path)


def test_the_nearest_connected_folder_wins(connections, tmp_path):
    connections.add("codex", {str(tmp_path / "a"): SHOP, str(tmp_path / "a/b"): PAYROLL})
    assert connections.target_for(tmp_path / "a/b/c") == PAYROLL
    assert connections.target_for(tmp_path / "a/bc") == SHOP
    assert connections.target_for(tmp_path / "ab") is None


def test_a_worktree_follows_its_main_checkout(connections, tmp_path):
    main = git_repository(tmp_path / "main")
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", tmp_path / "other")
    connections.add("codex", {str(main): SHOP})
    assert connections.target_for(tmp_path / "other") == SHOP


def test_a_clone_is_known_by_its_remotes_with_origin_first(connections, tmp_path):
    clone = git_repository(tmp_path / "clone")
    connections.add("codex", {"example.com/acme/shop": SHOP, "example.com/dev/fork": PAYROLL})
    assert connections.target_for(clone) is None
    git(clone, "remote", "add", "acme", "git@example.com:acme/shop.git")
    assert connections.target_for(clone) == SHOP
    git(clone, "remote", "add", "origin", "https://example.com/dev/fork")
    assert connections.target_for(clone) == PAYROLL


@pytest.mark.parametrize(
    "address",
    [
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop.git",
        "https://dev:secret@Example.com/Acme/Shop/",
        " git://example.com/acme/shop.git/\n",
    ],
)
def test_every_spelling_of_a_remote_is_one_place(address):
    assert remote_place(address) == "example.com/acme/shop"


def test_a_damaged_file_is_named(connections, tmp_path):
    connections.path.write_text("{")
    with pytest.raises(CognetiError, match=r"connections\.json is damaged"):
        connections.target_for(tmp_path)
