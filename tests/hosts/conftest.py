import os
import socket

import pytest

from tests.support.hosts import PROGRAMS, git, git_repository
from tests.support.server import cogneti, free_port

IN_CI = ("opencode-1", "opencode-2", "claude-code", "codex", "copilot")
# So that no test depends on how busy the machine is.
PATIENT = ("--deadline", "20")
_HOSTS_FOLDERS = ("CLAUDE_CONFIG_", "CODEX_", "COPILOT_", "GEMINI_CLI_", "OPENCLAW_", "XDG_CONFIG_")


def pytest_generate_tests(metafunc):
    """A test of `host` runs with each program, or with those that its `hosts` attribute names."""
    if "host" in metafunc.fixturenames:
        names = getattr(metafunc.function, "hosts", PROGRAMS)
        in_ci = getattr(metafunc.function, "in_ci", IN_CI)
        marks = {name: [] if name in in_ci else [pytest.mark.all_hosts] for name in names}
        cases = [pytest.param(name, marks=marks[name]) for name in names]
        metafunc.parametrize("host", cases, indirect=True)


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    """Keeps `connect` away from the settings of whoever runs the tests."""
    for name in [name for name in os.environ if name.startswith(_HOSTS_FOLDERS)]:
        monkeypatch.delenv(name)
    home = tmp_path / "user"
    home.mkdir()
    return home


@pytest.fixture
def repository(tmp_path):
    folder = git_repository(tmp_path / "Zoë's shop")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    git(folder, "remote", "add", "origin", "git@example.com:acme/shop.git")
    return folder


@pytest.fixture
def host(request, repository, user_home):
    return PROGRAMS[request.param](repository, user_home)


@pytest.fixture
def data_home(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def run(repository, user_home, data_home):
    """The `cogneti` command in the repository, on a machine with no database."""
    env = {"HOME": str(user_home), "COGNETI_HOME": str(data_home)}
    return lambda *args, **options: cogneti(*args, **{"env": env, "cwd": repository} | options)


@pytest.fixture
def connect(run, server, agent):
    return lambda name, *options: run(
        "connect", name, "--url", server.url, "--token", agent.token, *PATIENT, *options
    )


@pytest.fixture
def nowhere():
    """Options for a Cogneti that is stopped."""
    return "--url", f"http://127.0.0.1:{free_port()}", "--token", "cgn_secret"


@pytest.fixture
def hanging():
    """Starts something at a URL that takes connections and never answers."""
    listeners = []
    yield lambda url: listeners.append(socket.create_server(("127.0.0.1", int(url.split(":")[2]))))
    for listener in listeners:
        listener.close()
