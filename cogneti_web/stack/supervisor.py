"""Starts the server's processes, restarts any that die, and stops them all at the end.

It lives as long as they do, so it imports little: a command prepares the database and then
becomes this module, which leaves Django and the command line behind.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from cogneti_web.stack import keeper
from cogneti_web.stack.cluster import Cluster
from cogneti_web.stack.locks import is_held, try_exclusive, wait_until
from monitor.lib.errors import CognetiError

STOP_SECONDS = 8
START_SECONDS = 120
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PLAN = "_COGNETI_PLAN"


class Service:
    def __init__(self, arguments: list[str], listener: int | None) -> None:
        self.name, self.arguments = arguments[0], arguments
        self.descriptors = [listener] if listener and self.name == "web" else []
        self.start()

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-Pm", "cogneti_web.stack.services", *self.arguments],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            pass_fds=self.descriptors,
            start_new_session=True,
        )


@contextmanager
def sole_instance() -> Iterator[None]:
    from cogneti_web.stack import home

    with (home.folder() / "up.lock").open("a") as lock:
        if not wait_until(lambda: try_exclusive(lock), seconds=1):
            raise CognetiError(f"already running at {home.server_url()} from {home.folder()}")
        os.set_inheritable(lock.fileno(), True)  # It is held on after `become`.
        yield


def interrupt_on_signals() -> None:
    def stop(number: int, frame: object) -> None:
        # A second one must not cut the shutdown short. `uv run` forwards Ctrl-C, so two are usual.
        for each in _STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)


def become(
    services: list[list[str]], *, listener: socket.socket | None, cluster: Cluster | None
) -> NoReturn:
    """Turns this process into the supervisor, which takes over a lease on the private Postgres."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    postgres = None
    if cluster:
        lease = keeper.lease_take(cluster)
        postgres = str(cluster.folder), lease.fileno()
        os.set_inheritable(lease.fileno(), True)
    if listener:
        listener.set_inheritable(True)
    plan = {"services": services, "listener": listener and listener.fileno(), "postgres": postgres}
    sys.stdout.flush()
    command = [sys.executable, "-Pm", __name__]
    os.execve(sys.executable, command, os.environ | {_PLAN: json.dumps(plan)})  # noqa: S606


def supervise(
    services: list[list[str]], listener: int | None, postgres: tuple[str, int] | None
) -> None:
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        cluster = Cluster(Path(postgres[0])) if postgres else None
        if cluster and postgres:
            stack.callback(keeper.lease_release, cluster, os.fdopen(postgres[1], "a"))
        interrupt_on_signals()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        running = stack.enter_context(_started(services, listener))
        if listener:
            _await_listening(running[0], listener)
        print("Ready. Ctrl-C stops everything.", flush=True)
        _watch(running, cluster)


@contextmanager
def _started(services: list[list[str]], listener: int | None) -> Iterator[list[Service]]:
    running: list[Service] = []
    try:
        running.extend(Service(arguments, listener) for arguments in services)
        yield running
    finally:
        for service in running:
            service.process.terminate()
        wait_until(lambda: not any(service.is_alive for service in running), STOP_SECONDS)
        for service in running:
            service.process.kill()
            service.process.wait()


def _await_listening(web: Service, descriptor: int) -> None:
    with socket.socket(fileno=os.dup(descriptor)) as listener:
        address = listener.getsockname()[:2]

    def listening() -> bool:
        if not web.is_alive:
            raise CognetiError("the web server failed to start; its messages are above")
        with suppress(OSError), socket.create_connection(address, timeout=1):
            return True
        return False

    if not wait_until(listening, START_SECONDS):
        raise CognetiError(f"the web server did not start within {START_SECONDS} seconds")


def _watch(services: list[Service], cluster: Cluster | None) -> NoReturn:
    while True:
        time.sleep(1)
        if cluster and not is_held(cluster.keeper_lock):
            from cogneti_web.stack.database import revive

            revive()
        for service in services:
            if not service.is_alive:
                print(f"The {service.name} process ended; starting it again.", file=sys.stderr)
                service.start()


if __name__ == "__main__":
    try:
        supervise(**json.loads(os.environ.pop(_PLAN)))
    except (CognetiError, OSError) as error:
        sys.exit(f"cogneti: {error}")
