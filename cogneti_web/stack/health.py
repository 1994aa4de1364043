"""A worker or beat has no port to probe, so it keeps COGNETI_HEALTH_FILE fresh while it works."""

import os
from pathlib import Path
from typing import Any

from celery.bootsteps import StartStopStep

SECONDS = 10


def touch(**_: Any) -> None:
    if path := os.environ.get("COGNETI_HEALTH_FILE"):
        Path(path).touch()


class WhileConsuming(StartStopStep):
    """Celery stops this step when it loses the broker, and starts it when that is back."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    ticking: Any = None

    def start(self, parent: Any) -> None:
        touch()
        self.ticking = parent.timer.call_repeatedly(SECONDS, touch)

    def stop(self, parent: Any) -> None:
        if self.ticking:
            self.ticking.cancel()
