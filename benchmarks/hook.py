"""One hook's round trip on real calls: beside the floor, with more stored, and with pages open.

uv run python -m benchmarks.hook SESSIONS
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

import httpx
import psutil
import psycopg
from websockets.sync.client import connect

from benchmarks import floor
from benchmarks.harness import medians, own_stack, report
from benchmarks.workload import Client, batch, calls
from monitor.trajectories.files import Reporter, read_events
from tests.support.programs import eventually
from tests.support.server import free_port

SMALL, LARGE = 10_000, 100_000
SESSION_EVENTS = 100
ROUNDS, STREAK = 20, 50  # A streak keeps the floor's caches warm, which is the harder test.
BUSY_AGENTS, BUSY_CALLS = 30, 100
SOCKETS, PACED_HOOKS, PACE_SECONDS = 200, 300, 0.03
PROTOCOL = "# Rules\n- Run the tests before every commit.\n- Never push to main.\n"
RULE = {"text": "Never push to main.", "pattern": r"git push .*\bmain\b"}


@contextmanager
def floor_server(dsn):
    with psycopg.connect(dsn) as connection:
        connection.execute(floor.SCHEMA)
        keys = ["measured", *(f"busy-{number}" for number in range(BUSY_AGENTS))]
        connection.execute("INSERT INTO floor_session (key) SELECT unnest(%s::text[])", [keys])
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.floor:application", "--port", str(port)]
    quiet = ["--log-level", "warning", "--timeout-keep-alive", "600"]
    with subprocess.Popen([*command, *quiet], env=os.environ | {"FLOOR_DSN": dsn}) as process:
        try:
            sockets = psutil.Process(process.pid).net_connections
            eventually(lambda: any(each.status == "LISTEN" for each in sockets()))
            yield port
        finally:
            process.terminate()


def switch_on_protocol_and_lens(stack):
    headers = {"Authorization": f"Bearer {stack.token}"}
    with httpx.Client(base_url=f"{stack.url}/api/v1", headers=headers, trust_env=False) as api:
        api.put("/protocol", json={"text": PROTOCOL, "rules": [RULE]}).raise_for_status()
        for word in ("invoices", "refunds", "stock levels", "routes", "taxes"):
            entry = {"kind": "perception", "text": f"Check the fixtures when {word} look wrong."}
            api.post("/lens/entries", json=entry).raise_for_status()


def fill(stack, events):
    def send(number):
        key = f"old-{number}"
        whole = chain(
            islice(calls(key), SESSION_EVENTS - 1), [{"session": key, "type": "session_end"}]
        )
        Client(stack.port, stack.token).post(batch(whole, SESSION_EVENTS))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(send, range(events // SESSION_EVENTS)))


def real_calls(folder):
    """Every seventh log's calls, as one session's."""
    logs = (read_events(each, Reporter(print)) for each in sorted(folder.rglob("*.jsonl*"))[::7])
    found = (each.data for each in chain.from_iterable(logs) if each.data["type"] == "tool_call")
    kept = ("type", "id", "tool", "args", "output", "ok", "status")
    return [{"session": "measured", **{k: each[k] for k in kept if k in each}} for each in found]


def hook_of(client, events):
    ready = iter([json.dumps({"events": [each]}).encode() for each in events])
    first, *_ = [client.post(body) for body in islice(ready, STREAK)]
    return first, lambda: client.post(next(ready))


def processor_ms_a_hook(stack, hook, sockets):
    """Of the web process, with a pause after each hook as agents make."""
    cookies = "; ".join(map("=".join, stack.server.sign_in().cookies.items()))
    headers, address = {"Cookie": cookies}, f"ws://127.0.0.1:{stack.port}/ws/"
    with ExitStack() as opened:
        for _ in range(sockets):
            socket = connect(
                address, origin=stack.url, additional_headers=headers, proxy=None, max_queue=None
            )
            opened.enter_context(socket).send('{"type": "ping"}')
            while "pong" not in socket.recv(30):
                pass
        web = stack.server.service("web")
        before = sum(web.cpu_times()[:2])
        for _ in range(PACED_HOOKS):
            hook()
            time.sleep(PACE_SECONDS)
        return (sum(web.cpu_times()[:2]) - before) / PACED_HOOKS * 1e3


def hooks_a_second(port, token):
    """From agents that never pause."""

    def work(number):
        client, events = Client(port, token), calls(f"busy-{number}")
        for _ in range(BUSY_CALLS):
            client.post(batch(events, 1))

    started = time.perf_counter()
    with ThreadPoolExecutor(BUSY_AGENTS) as pool:
        list(pool.map(work, range(BUSY_AGENTS)))
    return BUSY_AGENTS * BUSY_CALLS / (time.perf_counter() - started)


def bytes_an_event(stack):
    with psycopg.connect(stack.dsn) as connection:
        query = "SELECT pg_total_relation_size('monitor_event') / count(*) FROM monitor_event"
        return connection.execute(query).fetchone()[0]


def main(folder):
    events = real_calls(folder)
    with own_stack() as small, own_stack() as large, floor_server(small.dsn) as bare:
        hooks = {"floor": hook_of(Client(bare), events)[1]}
        for stack, stored in ((small, SMALL), (large, LARGE)):
            fill(stack, stored)
            switch_on_protocol_and_lens(stack)
        for name, stack in (("small", small), ("large", large)):
            first, hooks[name] = hook_of(Client(stack.port, stack.token), events)
            assert b'"protocol"' in first
            assert b'"lens"' in first
        ms = {name: each * 1e3 for name, each in medians(hooks, ROUNDS, streak=STREAK).items()}
        # Both stacks are at the same call, so each measure is of the same ones.
        watched = processor_ms_a_hook(small, hooks["small"], SOCKETS)
        alone = processor_ms_a_hook(large, hooks["large"], 0)
        ours, least = hooks_a_second(large.port, large.token), hooks_a_second(bare, "")
        print(f"Hooks a second from {BUSY_AGENTS} agents: {ours:.0f}, and {least:.0f} on the floor")
        print(f"Bytes an event, indexes included: {bytes_an_event(large):,}")
    return [
        report("ms a hook, against the floor", ms["small"], ms["floor"], 2.2),
        report(f"ms a hook, at {LARGE:,} against {SMALL:,} events", ms["large"], ms["small"], 1.2),
        report(f"Processor ms a hook, with {SOCKETS} sockets against none", watched, alone, 1.5),
    ]


if __name__ == "__main__":
    sys.exit(not all(main(Path(sys.argv[1]))) if sys.argv[1:] else __doc__)
