"""`python -m cogneti_web.stack.services NAME` runs one of the supervisor's children."""

import os
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable

import django

from memory.skills.presence import QUEUE

MAX_SANDBOXES = 4
WORKER_OPTIONS = "-P threads --without-gossip --without-mingle --without-heartbeat".split()


def web(descriptor: str) -> None:
    import uvicorn

    config = uvicorn.Config(
        "cogneti_web.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=3,
        ws_max_size=64 * 1024,
    )
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


def worker() -> None:
    """Beat is a thread in here. As a process it would take as much memory as the worker."""
    from celery.signals import worker_ready

    worker_ready.connect(
        lambda **_: threading.Thread(target=_beat, daemon=True).start(), weak=False
    )
    _work("-c", "4", "-Q", "default,alerts,batch")


def sandbox() -> None:
    """A worker of its own, so that solutions stuck in loops hold up no other task."""
    slots = min(max(os.cpu_count() or 0, 2), MAX_SANDBOXES)
    _work("-c", str(slots), "-Q", QUEUE)


def _beat() -> None:
    from celery.beat import Service

    from cogneti_web.celery import app

    try:
        Service(app, scheduler_cls=app.conf.beat_scheduler).start()
    except Exception:
        traceback.print_exc()
    os._exit(1)  # The supervisor starts both again.


def _work(*options: str) -> None:
    from cogneti_web.celery import app

    # Django's checks would load every page and route into processes that serve none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.filterwarnings("ignore", ".*superuser privileges")
    app.start(["--quiet", "worker", *WORKER_OPTIONS, *options])


def demo() -> None:
    django.setup()
    from cogneti_web.demo.runner import run

    run()


SERVICES: dict[str, Callable[..., None]] = {
    each.__name__: each for each in (web, worker, sandbox, demo)
}


def _die_with_supervisor() -> None:
    # Standard input is a pipe that closes when the supervisor is gone, however it went.
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_die_with_supervisor, daemon=True).start()
    SERVICES[sys.argv[1]](*sys.argv[2:])
