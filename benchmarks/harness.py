"""A throwaway stack, and timing that compares like with like."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from cogneti_web.stack import schema
from tests.support.homes import remove_home
from tests.support.server import Server, cogneti


@contextmanager
def database():
    """Django, set up over an empty private Postgres. Import models only inside the block."""
    home = Path(tempfile.mkdtemp(prefix="cogneti-benchmark-"))
    for name in ("DATABASE_URL", "REDIS_URL", "COGNETI_URL"):
        os.environ.pop(name, None)
    os.environ["COGNETI_HOME"] = str(home)
    try:
        with schema.ready():
            yield
    finally:
        remove_home(home)


@contextmanager
def stack():
    """`database()` with `cogneti up` running on it."""
    with database(), Server() as server:
        yield server


@contextmanager
def own_stack():
    """`cogneti up` as a user runs it, seen from outside. Several can run at once."""
    home = Path(tempfile.mkdtemp(prefix="cogneti-benchmark-"))
    env = {
        "COGNETI_HOME": str(home),
        "DATABASE_URL": "",
        "REDIS_URL": "",
        "COGNETI_RATE_LIMIT": "1000000",
    }
    try:
        with Server(env=env) as server:
            token = cogneti(
                "token", "create", "--project", "default", "--role", "operator", env=env
            )
            ask = "from cogneti_web.stack.database import dsn; print(dsn())"
            dsn = subprocess.check_output(
                [sys.executable, "-c", ask], env=os.environ | env, text=True
            )
            yield SimpleNamespace(
                server=server,
                url=server.url,
                port=server.port,
                pid=server.process.pid,
                token=token.stdout.strip(),
                dsn=dsn,
            )
    finally:
        remove_home(home)


def medians(actions, rounds=50, clock=time.perf_counter, streak=1):
    """Median seconds of each named action. They take turns, so that noise hits all alike."""
    samples = {name: [] for name in actions}
    for _ in range(rounds + 1):
        for name, action in actions.items():
            for _ in range(streak):
                started = clock()
                action()
                samples[name].append(clock() - started)
    return {name: statistics.median(times[streak:]) for name, times in samples.items()}


def report(subject, measured, baseline, most=None, *, least=None):
    """Prints a ratio beside its target, and returns whether it keeps to it."""
    ratio = measured / baseline
    target, is_met = (
        (f"at most {most}", ratio <= most) if most else (f"at least {least}", ratio >= least)
    )
    verdict = "ok" if is_met else "MISSED"
    print(f"{subject}: {measured:.4g} / {baseline:.4g} = {ratio:.2f} ({target}: {verdict})")
    return is_met
