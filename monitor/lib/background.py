"""Work for Celery. The broker may lose a message, so work that matters is also a row."""

from collections.abc import Callable
from typing import ParamSpec

from celery import Task, shared_task
from django.db import transaction

from monitor.lib.queues import Queue

__all__ = ["ROUTES", "SCHEDULE", "Queue", "enqueue", "periodic", "task_on"]

Arguments = ParamSpec("Arguments")
ROUTES: dict[str, Queue] = {}
SCHEDULE: dict[str, float] = {}


def task_on(queue: Queue) -> Callable[[Callable[Arguments, None]], "Task[Arguments, None]"]:
    """Like `shared_task`, for another queue than the default one."""

    def register(function: Callable[Arguments, None]) -> "Task[Arguments, None]":
        ROUTES[_name(function)] = queue
        return shared_task(name=_name(function))(function)

    return register


def periodic(
    *, seconds: float, queue: Queue = Queue.DEFAULT
) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Makes a function in an app's `tasks.py` a task that beat runs at this interval."""

    def register(function: Callable[[], None]) -> Callable[[], None]:
        SCHEDULE[_name(function)] = seconds
        return task_on(queue)(function)

    return register


def enqueue(task: "Task[..., None]", *args: int) -> None:
    """Queues a task after the commit. If the broker is down, the request still succeeds."""
    transaction.on_commit(lambda: task.apply_async(args, retry=False), robust=True)


def _name(function: Callable[..., None]) -> str:
    return f"{function.__module__}.{function.__name__}"
