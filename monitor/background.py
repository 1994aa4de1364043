"""Work for Celery. The broker may lose a message, so work that matters is also a row."""

from collections.abc import Callable

from celery import Task, shared_task
from django.db import transaction

from monitor.queues import Queue

__all__ = ["SCHEDULE", "Queue", "enqueue", "periodic"]

SCHEDULE: dict[str, float] = {}


def periodic(
    *, seconds: float, queue: Queue = Queue.DEFAULT
) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Makes a function in an app's `tasks.py` a task that beat runs at this interval."""

    def register(function: Callable[[], None]) -> Callable[[], None]:
        name = f"{function.__module__}.{function.__name__}"
        SCHEDULE[name] = seconds
        return shared_task(name=name, queue=queue)(function)

    return register


def enqueue(task: "Task[..., None]", *args: int) -> None:
    """Queues a task after the commit. If the broker is down, the request still succeeds."""
    transaction.on_commit(lambda: task.apply_async(args, retry=False), robust=True)
