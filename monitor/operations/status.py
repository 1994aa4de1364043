"""Whether the background work is being done, for the status page and for /metrics."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from celery import current_app
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from monitor.lib.background import ROUTES, SCHEDULE, Queue
from monitor.operations.backlog import Backlog, backlogs
from monitor.operations.models import SILENCE, Job, Process

LATE_SECONDS = 120  # No task runs for longer, so one that is older than this has had to wait.


@dataclass
class QueueStatus:
    name: str
    workers: int
    backlog: Backlog | None

    @property
    def is_behind(self) -> bool:
        return bool(self.backlog and self.backlog.oldest_seconds > LATE_SECONDS)


@dataclass
class JobStatus:
    name: str
    queue: str
    every: timedelta | None  # None for one that runs when there is work for it.
    last: Job | None
    is_overdue: bool

    @property
    def is_failing(self) -> bool:
        return bool(self.last and self.last.failed_at == self.last.finished_at)


@dataclass
class Status:
    alive: list[Process]
    dead: list[Process]
    queues: list[QueueStatus]
    jobs: list[JobStatus]

    @property
    def beats(self) -> list[Process]:
        return [each for each in self.alive if each.role == Process.Role.BEAT]

    @property
    def broker_answers(self) -> bool:
        return all(queue.backlog is not None for queue in self.queues)

    @property
    def faults(self) -> list[str]:
        named = {
            "No worker takes these queues": [each.name for each in self.queues if not each.workers],
            "These queues are behind": [each.name for each in self.queues if each.is_behind],
            "These jobs failed last time": [each.name for each in self.jobs if each.is_failing],
        }
        faults = [f"{fault}: {', '.join(names)}." for fault, names in named.items() if names]
        if not self.beats:
            faults.insert(0, "Beat is not running, so no job starts on schedule.")
        if not self.broker_answers:
            faults.insert(0, "Redis does not answer, so no task reaches a worker.")
        if not faults and (overdue := [each.name for each in self.jobs if each.is_overdue]):
            faults.append(f"These jobs are overdue: {', '.join(overdue)}.")
        return faults


def status() -> Status:
    processes = Process.objects.annotate(is_alive=Q(seen_at__gt=Now() - SILENCE))
    found = list(processes.order_by("-role", "queues", "started_at"))
    alive: list[Process] = [each for each in found if each.is_alive]
    dead: list[Process] = [each for each in found if not (each.is_alive or _has_heir(each, alive))]
    waiting = backlogs() or {}
    queues = [
        QueueStatus(queue, sum(queue in each.queues for each in alive), waiting.get(queue))
        for queue in Queue
    ]
    beats = (each.started_at for each in alive if each.role == Process.Role.BEAT)
    return Status(alive, dead, queues, _jobs(scheduled_since=min(beats, default=None)))


def _has_heir(dead: Process, alive: list[Process]) -> bool:
    """A process that was started again is no loss."""
    return any(each.queues == dead.queues and each.started_at > dead.seen_at for each in alive)


def _jobs(scheduled_since: datetime | None) -> list[JobStatus]:
    current_app.loader.import_default_modules()
    own = (name for name in current_app.tasks if not name.startswith("celery."))
    runs, jobs = Job.objects.in_bulk(), []
    for name in sorted(own, key=_short):
        last = runs.get(name)
        every = timedelta(seconds=SCHEDULE[name]) if name in SCHEDULE else None
        moments = (scheduled_since, last.finished_at if last else None)
        since = max(filter(None, moments), default=None)
        grace = timedelta(seconds=LATE_SECONDS)
        is_overdue = bool(every and since and timezone.now() > since + every + grace)
        queue = ROUTES.get(name, Queue.DEFAULT)
        jobs.append(JobStatus(_short(name), queue, every, last, is_overdue))
    return jobs


def _short(task: str) -> str:
    """`facts.follow` for `memory.facts.tasks.follow`."""
    *_, app, _, name = task.split(".")
    return f"{app}.{name}"
