"""Input past a limit is refused by name, in little time, by a process that has little memory."""

import gzip
import json
import resource
import sys
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZipFile

import httpx
import pytest

from monitor.operations.backups.archive import MANIFEST
from tests.support.server import cogneti

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux caps a process's memory"
)
MIB = 1 << 20
SERVER_ROOM = 256 * MIB  # On top of what it holds at rest.
COMMAND_MEMORY = 512 * MIB
CPU_SECONDS = 10  # Far above what any takes: it stops a hang, and measures nothing.
GZIP, PROTOBUF = {"Content-Encoding": "gzip"}, {"Content-Type": "application/x-protobuf"}
LONG = "x" * 10_001


def bomb(text, gibibytes=4):
    """Gzip members, one after another, which is quicker to make than one."""
    return gzip.compress(text.encode() * (MIB // len(text.encode()))) * 1024 * gibibytes


def field(number, content):
    size = len(content)
    length = bytes([size >> shift & 127 | 128 for shift in (0, 7, 14)] + [size >> 21])
    return bytes([number << 3 | 2]) + length + content


def endless():
    yield from (b" " * MIB for _ in range(40))


def requests():
    packed = gzip.compress(bytes(300 * MIB), 1)
    crowd = b'{"events": [' + b"{}," * 5_000_000 + b"{}]}"
    for path in ("/api/v1/events", "/api/v1/facts/import", "/v1/traces"):
        yield path, endless(), {}, "16 MiB"
        yield path, packed, GZIP, "16 MiB"
        yield path, crowd, {}, "1,000,000"
    for path in ("/mcp", "/login/"):
        yield path, endless(), {}, "16 MiB"
    for path in ("/api/v1/events", "/v1/traces"):
        yield path, b'{"events": ' + b"[" * 500_000, {}, "100 levels"
    for count, limit in ((20_001, "20,000 spans"), (8_000_000, "1,000,000 fields")):
        yield "/v1/traces", field(1, field(2, b"\x12\0" * count)), PROTOBUF, limit
    skill = {"task": "Any", "solution": "pass", "tests": "pass"}
    for path, body, limit in (
        ("/events", {"events": [{"session": "s", "type": "stop"}] * 1001}, "1,000"),
        ("/sessions/s1/messages", {"text": LONG}, "4,000"),
        ("/facts", {"text": LONG}, "10,000"),
        ("/facts", {"text": "Any", "anchors": [{"kind": "env", "value": "A"}] * 51}, "50"),
        ("/facts/import", [{}] * 20_001, "20,000"),
        ("/facts/import-notes", {"files": {"CLAUDE.md": LONG * 100}}, "1 MB"),
        ("/lens/entries", {"kind": "override", "text": LONG}, "10,000"),
        ("/skills", skill | {"task": LONG * 2}, "20,000"),
        ("/skills", skill | {"solution": LONG * 20}, "200,000"),
        ("/artifacts", {"text": LONG * 500}, "5,000,000"),
        ("/protocol", {"text": LONG * 3}, "30,000"),
        ("/protocol", {"text": "Any", "rules": [{"text": "No", "pattern": "a"}] * 50_000}, "50"),
        ("/protocol", {"text": "Any", "rules": [{"text": "No", "pattern": LONG}]}, "1,000"),
        ("/sessions/s1/rounds", {"findings": 0, "notes": LONG}, "10,000"),
    ):
        yield f"/api/v1{path}", json.dumps(body), {}, limit


@contextmanager
def capped(process):
    earlier = process.rlimit(resource.RLIMIT_DATA)
    process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + SERVER_ROOM, earlier[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_DATA, earlier)


def test_the_server_refuses_what_is_past_each_limit(server, api):
    api.send({"type": "stop"})
    logged = len(server.output)
    web, usual = server.service("web"), api.headers | {"Content-Type": "application/json"}
    with httpx.Client(base_url=server.url, headers=usual, timeout=90, trust_env=False) as client:
        client.get("/mcp")  # Loaded at its first request.
        with capped(web):
            for path, body, headers, limit in requests():
                before = web.cpu_times().user
                method = "PUT" if path.endswith("/protocol") else "POST"
                reply = client.request(method, path, content=body, headers=headers)
                assert reply.status_code in (400, 413, 422), (path, limit, reply.text[:300])
                assert limit.replace(",", "") in reply.text.replace(",", ""), (path, reply.text)
                assert web.cpu_times().user - before < CPU_SECONDS
            events = [{"type": "stop", "args": json.loads("[" * 101 + "]" * 101)}]
            events += [{"type": "stop", "session": "s" * 201}, dict.fromkeys(map(str, range(101)))]
            rejected = [each["error"] for each in api.send(*events)["rejected"]]
    assert [
        limit in error for limit, error in zip(("100", "200", "100"), rejected, strict=True)
    ] == [True] * 3
    assert server.service("web").pid == web.pid
    assert "Exception in ASGI application" not in server.output[logged:]


def refusal(*command, env=None):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (COMMAND_MEMORY,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (2 * CPU_SECONDS,) * 2)

    done = cogneti(*command, env=env, check=False, preexec_fn=cap)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr[-500:]
    return done.stderr


def test_replay_refuses_an_endless_line_or_document(tmp_path):
    (tmp_path / "line").write_bytes(bomb("🙂"))
    (tmp_path / "document").write_bytes(gzip.compress(b"[\n") + bomb("{},\n"))
    files = (tmp_path / "line", tmp_path / "document", "/dev/zero")
    assert refusal("replay", *files).count("limit of 256 MiB") == len(files)


def test_the_lens_refuses_an_endless_file():
    assert "limit of 16 MiB" in refusal("lens", "import", "/dev/zero")


def test_facts_refuse_an_endless_file(server, project):
    assert "limit of 128 MiB" in refusal("facts", "import", "/dev/zero", "--project", project)


def test_restore_refuses_an_endless_row(tmp_path):
    manifest = {"format": 1, "release": "1", "created_at": "2026-01-02T03:04:05Z", "files": []}
    manifest |= {"migrations": [], "tables": {"t": {"columns": [], "rows": 1, "last_id": None}}}
    with ZipFile(tmp_path / "backup", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        archive.writestr("tables/t", bytes(130 * MIB))
    env = {"COGNETI_HOME": str(tmp_path / "data")}
    assert "limit of 128 MiB" in refusal("restore", tmp_path / "backup", env=env)
