import json
import shutil
import tomllib

import pytest

from cogneti_web.stack import home
from monitor.accounts.projects import project_create
from monitor.hosts.connecting import host_connect, host_disconnect
from monitor.hosts.connections import Connections, Target
from monitor.hosts.plans import Site
from monitor.hosts.setups import SETUPS
from monitor.lib.errors import CognetiError
from monitor.models import Token
from tests.support.hosts import git, git_repository
from tests.support.server import cogneti

THEIR_HOOKS = '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "té"}]}]}}'
THEIR_TOML = (
    '# Mine\nmodel = "m"\nmcp_servers.docs.command = "docs"\n[projects."/a"]\nx = 1\n[tui]\n'
)
THEIR_FILES = {
    ".claude/settings.json": THEIR_HOOKS,
    ".claude/settings.local.json": f"\ufeff{THEIR_HOOKS}\r\n",
    ".claude.json": '{"half an emoji": "\\ud83d", "mcpServers": {}}',
    ".mcp.json": '{"mcpServers": {"cogneti": {"command": "older"}}}',
    ".codex/hooks.json": THEIR_HOOKS,
    ".codex/config.toml": THEIR_TOML,
    ".gemini/settings.json": '{\n\t// Mine\n\t"ui": {"theme": "dark"}\n}',
    ".openclaw/openclaw.json": "{plugins: {allow: ['slack'],},}",
}
SCOPES = [(host, scope) for host in SETUPS for scope in ("folder", "user")][:-1]


@pytest.fixture
def wire(repository, user_home, data_home, monkeypatch):
    monkeypatch.setenv("HOME", str(user_home))
    data_home.mkdir()

    def wire(host, folder=repository, **options):
        site = Site(host, data_home, folder, **options)
        host_connect(site=site, targets={str(folder or "a/b"): Target("", "cgn_secret")})
        return site

    return wire


@pytest.fixture
def snapshot(repository, user_home):
    def take():
        paths = [*repository.rglob("*"), *user_home.rglob("*")]
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in paths}

    return take


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


@pytest.mark.parametrize("theirs", [{}, THEIR_FILES], ids=["no settings", "settings"])
@pytest.mark.parametrize(("name", "scope"), SCOPES)
def test_connect_can_be_repeated_and_disconnect_restores_every_byte(
    wire, snapshot, repository, user_home, name, scope, theirs
):
    write(repository, theirs)
    write(user_home, theirs)
    before, folder = snapshot(), repository if scope == "folder" else None
    wire(name, folder)
    connected = snapshot()
    site = wire(name, folder)
    assert before != connected == snapshot()
    assert "cgn_secret" not in str(connected)

    host_disconnect(site=site)
    assert snapshot() == before
    assert not Connections(site.home).targets()


def test_git_sees_only_the_python_client(wire, repository):
    for name in SETUPS:
        wire(name)
    assert git(repository, "status", "--porcelain") == "?? cogneti_client.py"


def test_any_user_can_read_the_python_client(wire, repository):
    wire("python")
    assert (repository / "cogneti_client.py").stat().st_mode & 0o004


def test_connecting_the_user_leaves_a_connected_folder_with_its_project(wire, repository):
    data = wire("codex").home
    host_connect(site=Site("codex", data, None), targets={str(repository): Target("", "other")})
    assert Connections(data).target_for(repository).token == "cgn_secret"


def test_a_worktree_stays_clean_when_another_is_disconnected(wire, repository, tmp_path):
    git(repository, "worktree", "add", "-q", tmp_path / "other")
    wire("claude-code", tmp_path / "other")
    host_disconnect(site=wire("claude-code"))
    assert git(tmp_path / "other", "status", "--porcelain") == ""


def test_settings_from_before_and_since_are_kept(wire, repository):
    path = repository / ".claude/settings.local.json"
    write(repository, {path: THEIR_HOOKS})
    site = wire("claude-code")
    settings = json.loads(path.read_text())
    assert settings["hooks"]["SessionStart"][0]["hooks"][0]["command"] == "té"

    path.write_text(json.dumps(settings | {"model": "opus"}))
    host_disconnect(site=site)
    assert json.loads(path.read_text()) == json.loads(THEIR_HOOKS) | {"model": "opus"}


def test_comments_outlive_a_change_made_while_connected(wire, repository):
    path = repository / ".gemini/settings.json"
    write(repository, {path: THEIR_FILES[".gemini/settings.json"]})
    site = wire("gemini-cli")
    path.write_text(path.read_text().replace("dark", "light"))
    host_disconnect(site=site)
    assert path.read_text() == THEIR_FILES[".gemini/settings.json"].replace("dark", "light")


@pytest.mark.parametrize("name", ["codex", "openclaw"])
def test_folders_that_share_a_file_come_and_go_in_any_order(
    wire, snapshot, user_home, tmp_path, name
):
    write(user_home, THEIR_FILES)
    before = snapshot()
    first = wire(name)
    second = wire(name, git_repository(tmp_path / "second"))
    host_disconnect(site=first)
    assert str(second.folder) in str(snapshot().values())
    assert "Zo" not in str(snapshot().values())
    host_disconnect(site=second)
    assert snapshot() == before


def test_codex_trusts_our_hook_at_its_place_after_the_users_own(wire, repository, user_home):
    write(repository, {".codex/hooks.json": THEIR_HOOKS})
    wire("codex")
    trusted = tomllib.loads((user_home / ".codex/config.toml").read_text())["hooks"]["state"]
    key = f"{repository}/.codex/hooks.json:session_start"
    assert (f"{key}:0:0" in trusted, f"{key}:1:0" in trusted) == (False, True)


def test_a_folder_that_the_user_has_distrusted_since_stays_so(wire, user_home):
    wire("codex")
    config = user_home / ".codex/config.toml"
    config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
    site = wire("codex")
    assert "marks the folder as untrusted" in SETUPS["codex"].obstacles(site)[0]


def test_connecting_with_other_options_replaces_the_earlier_settings(wire, repository):
    wire("claude-code")
    wire("claude-code", with_mcp=False)
    assert not (repository / ".mcp.json").exists()
    assert list(json.loads((repository / ".claude/settings.local.json").read_text())) == ["hooks"]


def test_a_linked_settings_file_stays_a_link(wire, user_home):
    write(user_home, {"dotfiles/claude.json": "{}", ".claude/other": ""})
    (user_home / ".claude/settings.json").symlink_to(user_home / "dotfiles/claude.json")
    wire("claude-code", None)
    assert "SessionStart" in (user_home / "dotfiles/claude.json").read_text()


@pytest.mark.parametrize("text", ["{oops", "[]", "null", '{"mcpServers": 3}'])
def test_a_broken_file_is_named_and_nothing_is_changed(wire, snapshot, repository, text):
    write(repository, {".mcp.json": text})
    before = snapshot()
    with pytest.raises(CognetiError, match=r"\.mcp\.json"):
        wire("claude-code")
    assert snapshot() == before


def test_a_deleted_folder_can_be_disconnected(run, nowhere, repository, user_home):
    run("connect", "codex", *nowhere)
    shutil.rmtree(repository)
    assert "Disconnected Codex" in run("disconnect", "--dir", repository, cwd=user_home).stdout
    assert not repository.exists()
    assert not (user_home / ".codex").exists()


def test_a_remote_cogneti_needs_no_local_database(connect, data_home):
    assert "reports to the project shop" in connect("claude-code").stdout
    assert not (data_home / "postgres").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--token", "cgn_wrong"], "does not know the token"),
        (["--token", "two\nlines"], "is not a token"),
        (["--project", "payroll"], "is of the project 'shop'"),
        (["--url", "localhost:7411"], "must have the form"),
        (["--url", "https://cogneti.example", "--token", ""], "needs --token"),
    ],
)
def test_a_mistake_is_refused_in_one_line(run, server, agent, repository, options, cause):
    right = ["--url", server.url, "--token", agent.token]
    done = run("connect", "codex", *right, *options, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
    assert not (repository / ".codex").exists()


def test_locally_a_repository_finds_its_project(server, project, repository, user_home, tmp_path):
    project_create(name="web", repo="https://example.com/acme/shop")
    project_create(name="tools", repo=str(git_repository(tmp_path / "tools")))
    for scope in (["--dir", repository], ["--user"]):
        cogneti("connect", "codex", *scope, env={"HOME": str(user_home)})
    places = Connections(home.folder()).read()["codex"]
    for scope in (["--dir", repository], ["--user"]):
        cogneti("disconnect", "codex", *scope, env={"HOME": str(user_home)})

    assert places.keys() == {str(repository), "example.com/acme/shop", str(tmp_path / "tools")}
    assert places[str(repository)] == places["example.com/acme/shop"]
    assert sorted(Token.objects.values_list("project__name", flat=True)) == ["tools", "web"]
