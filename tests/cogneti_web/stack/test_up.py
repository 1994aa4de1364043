"""`cogneti up` from an empty data folder, with a Postgres of its own."""

import signal
import socket
import subprocess
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.support.events import LOOP
from tests.support.programs import eventually
from tests.support.server import COGNETI, Server, cogneti


def all_gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(alive, processes))


def request(server, token, method, path, **options):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.request(
        method, f"{server.url}/api/v1{path}", headers=headers, timeout=30, **options
    )


def test_it_starts_from_nothing_survives_kills_and_leaves_no_process(fresh_home):
    server = Server(env=fresh_home).start()
    try:
        assert httpx.get(f"{server.url}/healthz").status_code == 200
        first, second = (server.sign_in() for _ in range(2))
        assert "cogneti_session" in first.cookies
        assert "cogneti_session" not in second.cookies
        token = cogneti("token", "create", "--role", "operator", env=fresh_home).stdout.strip()
        events = [{"session": "s", **event} for event in LOOP]
        assert request(server, token, "POST", "/events", json={"events": events}).json()["inject"]
        assert "already running" in cogneti("up", "--port", 0, env=fresh_home, check=False).stderr

        everything = server.descendants()
        assert any(process.name() == "postgres" for process in everything)
        server.process.kill()
        eventually(lambda: all_gone(everything))

        server.start()
        for process in (psutil.Process(server.process.pid), *server.descendants()):
            with suppress(psutil.NoSuchProcess):
                process.kill()

        server.start()
        assert request(server, token, "GET", "/sessions/s").json()["steps"] == 3
        everything = server.descendants()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        eventually(lambda: all_gone(everything), 5)  # The keeper's Python may still be exiting.
        assert "Traceback" not in server.output
    finally:
        server.stop()


def test_it_names_a_port_that_is_taken(fresh_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cogneti("up", "--port", port, env=fresh_home, check=False)
    assert done.returncode == 1
    assert f"port {port} is already in use" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_commands_that_start_at_once_share_one_postgres(fresh_home, monkeypatch):
    monkeypatch.setenv("COGNETI_HOME", fresh_home["COGNETI_HOME"])
    commands = [subprocess.Popen([COGNETI, "project", "create", name]) for name in "abc"]
    assert [command.wait(120) for command in commands] == [0, 0, 0]
    assert cogneti("project", "list").stdout.split() == ["a", "b", "c", "default"]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"DATABASE_URL": "postgres://a:hunter2@/db?host=/nowhere"}, "DATABASE_URL"),
        ({"DATABASE_URL": "mysql://a:hunter2@localhost/db"}, "DATABASE_URL"),
        ({"COGNETI_POSTGRES": "/nowhere"}, "COGNETI_POSTGRES"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(fresh_home, variables, cause):
    [line] = cogneti("project", "list", env=fresh_home | variables, check=False).stderr.splitlines()
    assert cause in line
    assert "hunter2" not in line
