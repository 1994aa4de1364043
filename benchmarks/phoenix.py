"""Batched ingest and memory, beside Arize Phoenix in its default set-up.

Usage: python -m benchmarks.phoenix PATH_TO_THE_PHOENIX_COMMAND
Phoenix opens its gRPC port on every interface, so run this in a loopback-only network namespace.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import islice
from types import SimpleNamespace

import psutil
import psycopg
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.harness import own_stack, report
from benchmarks.workload import Client, batch, calls
from tests.support.programs import eventually
from tests.support.server import free_port

CLIENTS, BATCHES, BATCH = 8, 16, 100
MOST_MEMORY = {"pss": 0.65, "rss": 1}


@contextmanager
def phoenix(command):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        env = {
            "HOME": folder,
            "PHOENIX_WORKING_DIR": folder,
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": str(port),
            "PHOENIX_GRPC_PORT": str(free_port()),
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        }
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([command, "serve"], env=env, **quiet) as process:
            try:
                sockets = psutil.Process(process.pid).net_connections
                eventually(lambda: any(each.laddr.port == port for each in sockets()), 240)
                yield SimpleNamespace(port=port, pid=process.pid, file=f"{folder}/phoenix.db")
            finally:
                process.terminate()


def spans(events, trace_id):
    request = ExportTraceServiceRequest()
    scope = request.resource_spans.add().scope_spans.add()
    for event in islice(events, BATCH):
        span = scope.spans.add(name=event["tool"], trace_id=trace_id, span_id=os.urandom(8))
        span.start_time_unix_nano = span.end_time_unix_nano = time.time_ns()
        for key, value in {
            "openinference.span.kind": "TOOL",
            "input.value": json.dumps(event["args"]),
            "output.value": event.get("output", ""),
        }.items():
            span.attributes.add(key=key).value.string_value = value
    return request.SerializeToString()


def stored_a_second(bodies_by_client, post, count_stored):
    """Each client's first batch only warms the server up."""
    _rate([bodies[:1] for bodies in bodies_by_client], post, count_stored)
    return _rate([bodies[1:] for bodies in bodies_by_client], post, count_stored)


def _rate(bodies_by_client, post, count_stored):
    """Timed from the first request until the database holds every row."""
    earlier, total = count_stored(), BATCH * sum(map(len, bodies_by_client))
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(post, bodies_by_client))
    while count_stored() < earlier + total:
        time.sleep(0.2)
    return total / (time.perf_counter() - started)


def phoenix_rate(server):
    def post(bodies):
        client = Client(server.port, content_type="application/x-protobuf")
        for body in bodies:
            client.post(body, "/v1/traces")

    def count():
        with closing(sqlite3.connect(server.file, timeout=60)) as connection:
            return connection.execute("SELECT count(*) FROM spans").fetchone()[0]

    traces = [(calls(f"agent-{number}"), os.urandom(16)) for number in range(CLIENTS)]
    bodies = [[spans(*trace) for _ in range(BATCHES)] for trace in traces]
    return stored_a_second(bodies, post, count)


def cogneti_rate(stack):
    def post(bodies):
        client = Client(stack.port, stack.token)
        for body in bodies:
            client.post(body)

    def count():
        with psycopg.connect(stack.dsn) as connection:
            scored = "SELECT count(*) FROM monitor_event WHERE reading IS NOT NULL"
            return connection.execute(scored).fetchone()[0]

    sessions = [calls(f"agent-{number}") for number in range(CLIENTS)]
    bodies = [[batch(events, BATCH) for _ in range(BATCHES)] for events in sessions]
    return stored_a_second(bodies, post, count)


def megabytes(pid):
    """Of a process and all below it. RSS counts a shared page in each, PSS only once."""
    root = psutil.Process(pid)
    sizes = [each.memory_full_info() for each in (root, *root.children(recursive=True))]
    return {kind: sum(getattr(size, kind) for size in sizes) / 1e6 for kind in ("pss", "rss")}


def main(command):
    with phoenix(command) as server, own_stack() as stack:
        time.sleep(20)  # Both finish starting, and each periodic task has run.
        memory = {"idle": (megabytes(stack.pid), megabytes(server.pid))}
        ours, theirs = cogneti_rate(stack), phoenix_rate(server)
        memory["after the load"] = megabytes(stack.pid), megabytes(server.pid)
    print(f"Stored a second: {ours:,.0f} events, against {theirs:,.0f} spans")
    return [
        report("events against spans", ours, theirs, least=20),
        *(
            report(f"MB of {kind.upper()}, {when}", own[kind], other[kind], MOST_MEMORY[kind])
            for when, (own, other) in memory.items()
            for kind in own
        ),
    ]


if __name__ == "__main__":
    sys.exit(not all(main(sys.argv[1])))
