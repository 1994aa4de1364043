"""Keeps the queues of one worker out of each other's way."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.concurrency.base import apply_target
from celery.concurrency.thread import ApplyResult, TaskPool  # type: ignore[attr-defined]

from monitor.lib.background import Queue

THREADS = {
    Queue.DEFAULT: 4,
    Queue.ALERTS: 4,
    Queue.SANDBOX: min(max(os.cpu_count() or 0, 2), 4),
    Queue.BATCH: 1,
}


class Lanes(TaskPool):
    """Celery's thread pool, with separate threads for each queue."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lanes = {queue: ThreadPoolExecutor(count, queue) for queue, count in THREADS.items()}

    def on_apply(
        self,
        target: Callable[..., Any],
        args: Any = None,
        kwargs: Any = None,
        callback: Any = None,
        accept_callback: Any = None,
        **_: Any,
    ) -> ApplyResult:
        _name, _id, request, *_ = args
        lane = self.lanes[request["delivery_info"]["routing_key"]]
        return ApplyResult(
            lane.submit(apply_target, target, args, kwargs, callback, accept_callback)
        )

    def on_stop(self) -> None:
        for wait in (False, True):  # No lane starts another task while one is waited for.
            for lane in self.lanes.values():
                lane.shutdown(wait, cancel_futures=True)
        super().on_stop()


class TaskFailedError(Exception):
    """The last line that a task's own process wrote."""


def run_apart(task: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """Runs a task in a process of its own, which shares no GIL and gives all its memory back."""
    command = [sys.executable, "-Pm", "cogneti_web.stack.services", "task", task]
    with subprocess.Popen(
        [*command, json.dumps([args, kwargs])], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert child.stderr  # noqa: S101
        messages = child.stderr.read().decode(errors="replace")
        status = child.wait()  # Before its input is closed, which would end it.
    print(messages, end="", file=sys.stderr)
    if status:
        raise TaskFailedError((messages.splitlines() or [f"it ended with status {status}"])[-1])
