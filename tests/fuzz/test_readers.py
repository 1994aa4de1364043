"""Whatever a file holds, its reader gives a result or a `CognetiError`, and soon."""

import gzip
import io
import json
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import zstandard
from django.db import transaction
from django.test import Client
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from memory.facts.transfer import exporting as facts
from memory.lens import exporting as lens
from memory.lens.importing import records_import
from memory.lens.rules.files import read_file
from monitor.lib.errors import CognetiError
from monitor.operations.backups.archive import MANIFEST, Backup
from monitor.otlp import wire
from monitor.trajectories.export import trajectory
from monitor.trajectories.files import Reporter, read_events
from monitor.trajectories.importing import events_import
from monitor.trajectories.replay import replay
from tests.fuzz.mutations import damaged, mutated, rounds, watched
from tests.hosts.logs.samples import SAMPLES
from tests.monitor.otlp import spans
from tests.support import events as ev

LENS_FILES = sorted(Path(__file__).parents[1].glob("memory/lens/fixtures/*.json"))
STORE = [
    {"node_id": "a", "section": "adrs", "timestamp": "2026-01-02T03:04:05", "status": "ACTIVE"}
    | {
        "data": {
            "claim": "It uses Redis",
            "anchors": [{"kind": "file", "value": "a.py"}],
            "depends_on": ["b"],
        }
    },
    {"node_id": "b", "status": "REFUTED", "retract_reason": "No.", "data": "It is old"},
    {"node_id": "c", "status": "SUPERSEDED", "superseded_by": "a", "data": {"title": "Cache"}},
    {"incident_id": "d", "component": "db", "symptom": "Slow", "fix": "An index", "success": True},
]


@pytest.fixture
def undone(project):
    """Runs a round in a transaction of its own, so that no round sees another's rows."""

    def run(given, action, *args):
        with watched(given), transaction.atomic():
            result = action(*args)
            transaction.set_rollback(True)
        return result

    return run


def spoiled(value, chance, lines=False):
    changed = mutated(value, chance)
    data = "\n".join(map(json.dumps, changed)) if lines else json.dumps(changed, indent=1)
    return damaged(data.encode(), chance) if chance.random() < 0.2 else data.encode()


def own_trajectory(project, agent):
    events = [ev.start(model="gpt-4o", cwd="/repo"), ev.prompt("Go"), ev.usage(9, 1), *ev.LOOP]
    agent.send(*events, ev.approval("denied", "rm x"), ev.edit("a", "b", "c"), ev.STOP, ev.END)
    lines = "".join(trajectory(project.sessions.get())).replace('"s1"', '"s2"')
    return [json.loads(line) for line in lines.splitlines()]


def test_trajectories_and_hosts_logs(project, agent, undone, tmp_path):
    path, logs = tmp_path / "log", [sample() for sample in SAMPLES]
    logs += [own_trajectory(project, agent)] * 3

    def read(is_stored):
        events = []
        with suppress(CognetiError):
            events += read_events(path, Reporter(skipped=str))
        json.dumps([each.summary() for each in replay(events)], allow_nan=False)
        if is_stored:
            events_import(project=project, events=events)
            for session in project.sessions.exclude(key="s1"):
                assert "".join(trajectory(session))
        return len(events)

    counts = set()
    for chance in rounds(300, "logs"):
        log = chance.choice(logs)
        content = data = spoiled(log, chance, lines=isinstance(log, list))
        if chance.random() < 0.1:
            data = damaged(chance.choice([gzip.compress, zstandard.compress])(data), chance)
        path.write_bytes(data)
        counts.add(undone(content, read, chance.random() < 0.15))
    assert min(counts) == 0 < max(counts)


def test_otlp_in_both_encodings(agent, undone):
    said = {
        "gen_ai.input.messages": [spans.said("user", "Go")],
        "gen_ai.output.messages": [spans.said("assistant", "Done", {"type": "tool_call"})],
    }
    inference = {"openinference.span.kind": "TOOL", "tool.name": "grep", "input.value": "{}"}
    request = spans.request_of(
        spans.agent_span(1, 0, 0, 9, {"gen_ai.conversation.id": "talk"}),
        spans.chat(2, 1, 1, said, events=[{"name": "gen_ai.choice", "attributes": []}]),
        spans.tool(3, 1, 3, status={"code": 2, "message": "No"}),
        spans.span(4, 1, 5, 6, inference),
        resource={"service.name": "shop"},
    )
    request = json.loads(json.dumps(request))
    packed = json_format.ParseDict(request, ExportTraceServiceRequest()).SerializeToString()
    statuses = set()
    for chance in rounds(60, "otlp"):
        kind = chance.choice([wire.JSON, wire.JSON, wire.PROTOBUF])
        body = spoiled(request, chance) if kind == wire.JSON else damaged(packed, chance)
        statuses.add(undone(body, spans.post, agent, body, kind).status_code)
    assert statuses - {415} == {200, 400}  # An empty body is sent with no content type.


def test_stores_and_exports_of_facts(project, api, undone):
    def post(body):
        reply = Client(headers=api.headers).post("/api/v1/facts/import", body, "application/json")
        return reply.status_code, json.loads(facts.export(project))

    _, export = undone(STORE, post, json.dumps(STORE))
    assert len(export["facts"]) == len(STORE)
    assert undone("", post, json.dumps([{"data": {"claim": "A", "anchors": ["\ud800"]}}]))[0] == 200
    bodies = (spoiled(chance.choice([STORE, export]), chance) for chance in rounds(15, "facts"))
    assert {undone(body, post, body)[0] for body in bodies} <= {200, 400}


def test_files_of_the_lens(project, undone, tmp_path):
    path = tmp_path / "metacognition.json"

    def read():
        with suppress(CognetiError):
            records_import(project=project, records=read_file(path, UTC))
            return json.loads(lens.export(project, UTC))

    path.write_bytes(LENS_FILES[0].read_bytes())
    files = [undone(path, read), *(json.loads(each.read_bytes()) for each in LENS_FILES)]
    results = set()
    for chance in rounds(30, "lens"):
        path.write_bytes(content := spoiled(chance.choice(files), chance))
        results.add(bool(undone(content, read)))
    assert results == {True, False}


def test_backups(tmp_path):
    table = {"columns": ["id"], "rows": 1, "last_id": 1}
    manifest = {"format": 1, "release": "1", "created_at": "2026-01-02T03:04:05Z"}
    manifest |= {"migrations": [["monitor", "0001"]], "tables": {"t": table}, "files": ["url"]}
    path, tables = tmp_path / "backup", set()
    for chance in rounds(300, "backups"):
        in_manifest, packed = chance.random() < 0.4, io.BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
            archive.writestr(
                MANIFEST, spoiled(manifest, chance) if in_manifest else json.dumps(manifest)
            )
            archive.writestr("tables/t", "1\n")
            archive.writestr("files/url", "http://localhost")
        path.write_bytes(packed.getvalue() if in_manifest else damaged(packed.getvalue(), chance))
        with watched(path.read_bytes()), path.open("rb") as file:
            try:
                backup = Backup(file)
            except CognetiError as error:
                assert len(str(error).splitlines()) == 1  # noqa: PT017
            else:
                tables |= {
                    b"".join(backup.chunks(f"tables/{name}")) for name in backup.manifest.tables
                }
    assert tables == {b"1\n"}
