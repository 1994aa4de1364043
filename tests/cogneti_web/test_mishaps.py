"""A full disk, a server that hangs, a pooler and a kernel that forbids the sandbox."""

import resource
import socket

import pytest
from django.db import connection

from cogneti_web.cli import doctor
from cogneti_web.mcp.stdio import Relay
from memory.skills.errors import UnavailableError
from memory.skills.sandbox.locating import locate
from monitor.hosts.api_client import ApiClient
from monitor.hosts.runtime.spool import Spool
from monitor.lib import disks
from monitor.lib.errors import UnreachableError


def test_a_full_disk_fails_the_health_check_and_doctor_names_it(project, client, monkeypatch):
    assert client.get("/healthz").status_code == 200
    monkeypatch.setattr(disks, "LEAST_FREE_BYTES", 2**62)
    assert client.get("/healthz").status_code == 503
    assert "is full" in next(doctor._disk()).faults[0]


def test_events_that_cannot_be_written_are_counted_on_their_session(api, tmp_path):
    spool = Spool(str(tmp_path), api.token)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, before[1]))
    try:
        spool.add([{"session": "s1", "type": "stop"}] * 3)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    for lost in spool.losses():
        api.post("/hooks/spool", {"events": [], "lost": lost})
    assert api.get("/sessions/s1")["lost_events"] == 3
    assert not list(spool.losses())


def test_a_server_that_hangs_is_not_asked_for_its_tools():
    with socket.create_server(("127.0.0.1", 0)) as hanging:
        with pytest.raises(UnreachableError):
            Relay(ApiClient(f"http://127.0.0.1:{hanging.getsockname()[1]}", "token")).list()
        with hanging.accept()[0] as asked:
            assert asked.recv(12) == b"GET /healthz"


def test_connections_are_set_up_by_statement_as_poolers_refuse_options(project):
    with connection.cursor() as cursor:
        cursor.execute("SELECT setting, source FROM pg_settings WHERE name = 'jit'")
        assert cursor.fetchone() == ("off", "session")
    assert not connection.connection.info.options


def test_a_sandbox_that_apparmor_forbids_names_the_remedy(tmp_path, monkeypatch):
    program = tmp_path / "bwrap"
    program.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    program.chmod(0o755)
    monkeypatch.setenv("COGNETI_BUBBLEWRAP", str(program))
    with pytest.raises(UnavailableError, match="AppArmor profile"):
        locate(tmp_path)
