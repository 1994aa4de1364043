"""Runs the private Postgres for exactly as long as some process holds a lease on it.

Being a process of its own, it stops Postgres even when the last user was killed outright,
and lets a short command and the server share one cluster in any order.
"""

import fcntl
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from cogneti_web.stack.cluster import Cluster
from cogneti_web.stack.locks import is_held, try_exclusive, wait_until

POLL_SECONDS = 0.1
RESTART_SECONDS = 1
STOP_SECONDS = 60


def keep(cluster: Cluster, binaries: Path) -> None:
    with cluster.lease_lock.open("a") as lease, cluster.keeper_lock.open("a") as own:
        if not wait_until(lambda: try_exclusive(own), seconds=0.5):
            return
        stop_postmaster(cluster)
        server, started = None, 0.0
        while not try_exclusive(lease):
            # After a crash, a backend that is still busy can block the first attempts.
            if (server is None or server.poll() is not None) and (
                time.monotonic() - started > RESTART_SECONDS
            ):
                server, started = _start(cluster, binaries), time.monotonic()
            time.sleep(POLL_SECONDS)
        if server:
            server.send_signal(signal.SIGINT)
            server.wait()
        shutil.rmtree(cluster.sockets, ignore_errors=True)


def lease_take(cluster: Cluster) -> IO[str]:
    lease = cluster.lease_lock.open("a")
    fcntl.flock(lease, fcntl.LOCK_SH)
    return lease


def lease_release(cluster: Cluster, lease: IO[str]) -> None:
    """If it was the last, waits until Postgres has stopped."""

    def stopped_or_still_needed() -> bool:
        with cluster.lease_lock.open("a") as probe:
            if try_exclusive(probe):
                if is_held(cluster.keeper_lock):
                    return False
                stop_postmaster(cluster)
                return True
            # Either others use it, or the keeper is stopping it, which this waits for.
            fcntl.flock(probe, fcntl.LOCK_SH)
            return True

    fcntl.flock(lease, fcntl.LOCK_UN)
    lease.close()
    wait_until(stopped_or_still_needed, STOP_SECONDS)


def stop_postmaster(cluster: Cluster) -> None:
    """Stop a server that has outlived its keeper."""
    if process := cluster.postmaster():
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGINT)
        wait_until(lambda: not cluster.postmaster(), STOP_SECONDS)


def _start(cluster: Cluster, binaries: Path) -> subprocess.Popen[str]:
    cluster.make_private(cluster.sockets)
    if not cluster.postmaster():
        # Postgres would take any process that now has the old pid for a running server.
        for stale in (cluster.data / "postmaster.pid", *cluster.sockets.glob("*.lock")):
            stale.unlink(missing_ok=True)
    options = ["-D", str(cluster.data), "-k", str(cluster.sockets), "-c", "listen_addresses="]
    return subprocess.Popen([binaries / "postgres", *options], **cluster.as_owner())


if __name__ == "__main__":
    keep(Cluster(Path(sys.argv[1])), Path(sys.argv[2]))
