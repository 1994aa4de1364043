"""`python -m cogneti_web.stack.services NAME` runs a child of the supervisor or of a worker."""

import gc
import json
import os
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import django

from cogneti_web.stack.locks import wait_until

WITH_BEAT = "beat"


def web(descriptor: str, sandbox_seconds: str = "0") -> None:
    """Waits up to `sandbox_seconds` for a worker that was started at the same time."""
    import uvicorn
    from django.conf import settings
    from django.urls import resolve

    config = uvicorn.Config(
        "cogneti_web.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=3,
        ws_max_size=64 * 1024,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
    )
    config.load()
    resolve("/healthz")  # Or the first hook would wait a second for the routes to be imported.
    gc.freeze()  # What is loaded by now stays, so collections need not walk it.
    gc.set_threshold(20_000)
    if seconds := int(sandbox_seconds):
        _await_sandbox(seconds)
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


def worker(*names: str) -> None:
    """Takes the named queues. Beat may be a thread in here, which saves a process."""
    from celery.signals import worker_ready

    from cogneti_web.stack import health, lanes

    app, queues = _celery(), [name for name in names if name != WITH_BEAT]
    if WITH_BEAT in names:
        thread = threading.Thread(target=beat, daemon=True)
        worker_ready.connect(lambda **_: thread.start(), weak=False)
    app.steps["consumer"].add(health.WhileConsuming)
    warnings.filterwarnings("ignore", r"(?s).*(superuser privileges|cancel_long_running_tasks)")
    running = app.Worker(
        hostname=f"{os.getpid()}@{socket.gethostname()}",
        queues=queues,
        pool_cls=lanes.Lanes,
        concurrency=sum(count for queue, count in lanes.THREADS.items() if queue in queues),
        # The limit is shared, so one queue's backlog would use it up and shut the others out.
        prefetch_multiplier=0 if len(queues) > 1 else None,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    running.start()


def beat() -> None:
    from celery.beat import Service
    from celery.signals import after_task_publish

    from cogneti_web.stack import health

    try:
        app = _celery()
        after_task_publish.connect(health.touch)
        Service(app, scheduler_cls=app.conf.beat_scheduler).start()
    except Exception:
        traceback.print_exc()
    os._exit(1)  # The supervisor starts it again.


def task(name: str, arguments: str) -> None:
    os.nice(5)
    args, kwargs = json.loads(arguments)
    try:
        _celery().tasks[name].run(*args, **kwargs)
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"{type(error).__name__}: {error}".splitlines()[0])  # The worker reports this.


def demo() -> None:
    django.setup()
    from cogneti_web.demo.runner import run

    run()


SERVICES: dict[str, Callable[..., None]] = {
    each.__name__: each for each in (web, worker, beat, task, demo)
}


@cache
def _celery() -> Any:
    from cogneti_web.celery import app

    # Django's checks would load every page and route into processes that serve none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.loader.import_default_modules()
    return app


def _await_sandbox(seconds: int) -> None:
    from django.db import connection

    from memory.skills import presence

    wait_until(presence.has_worker, seconds)
    connection.close()


def _die_with_parent() -> None:
    # Standard input is a pipe that closes when the parent is gone, however it went.
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_die_with_parent, daemon=True).start()
    SERVICES[sys.argv[1]](*sys.argv[2:])
