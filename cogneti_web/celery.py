import os
from datetime import timedelta
from typing import Any

from celery import Celery, Task
from celery.signals import beat_init

from cogneti_web.stack.lanes import run_apart
from monitor.lib.background import ROUTES, SCHEDULE, Queue

FIRST_RUN_SECONDS = 600
GOLDEN_RATIO = 1.618  # Its multiples spread evenly over a second.

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cogneti_web.settings")


class QueuedTask(Task):  # type: ignore[type-arg]
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (self.request.delivery_info or {}).get("routing_key") == Queue.BATCH:
            return run_apart(self.name, args, kwargs)
        return self.run(*args, **kwargs)


def route(name: str, *_: Any, **__: Any) -> dict[str, str]:
    return {"queue": ROUTES.get(name, Queue.DEFAULT)}


app = Celery("cogneti", task_cls=QueuedTask)
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.task_routes = [route]
app.autodiscover_tasks()
app.set_default()


@beat_init.connect
def schedule_periodic_tasks(sender: Any, **_: Any) -> None:
    for number, (name, seconds) in enumerate(SCHEDULE.items()):
        # A server that is restarted often must still get to its rare jobs.
        head_start = max(0.0, seconds - FIRST_RUN_SECONDS)
        # Jobs that fell due together would each need a Postgres process of their own.
        head_start += number * GOLDEN_RATIO % 1
        sender.scheduler.add(
            name=name,
            task=name,
            schedule=seconds,
            last_run_at=app.now() - timedelta(seconds=head_start),
            options={"expires": seconds},  # Or ticks would pile up while no worker runs.
        )
