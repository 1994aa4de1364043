"""Prometheus's figures. Each is read from the database, so every web process gives the same.

All are gauges, since deleting a session lowers a total, which a counter must never do.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from django.db.models import Count, Sum
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from monitor.engine.ledger import Tokens
from monitor.engine.reading import State
from monitor.models import Activity, Delivery, Injection, Project, Reflection
from monitor.models import Status as InjectionStatus
from monitor.operations.status import status

Samples = Mapping[Any, float]  # By the values of their labels.
_TOTALS = ("event_count", "steps", "cost", *(f"{kind}_tokens" for kind in Tokens._fields))
_WAITING = (InjectionStatus.PENDING, InjectionStatus.QUEUED)


@dataclass
class Metrics(Collector):
    project: Project

    def collect(self) -> Iterator[Metric]:
        yield from self._of_sessions()
        yield from self._of_outbox()
        yield from _of_server()

    def _of_sessions(self) -> Iterator[Metric]:
        """One pass over the sessions' summaries, and none over their events."""
        counts = dict.fromkeys(product(Activity.values, [*State, "unknown"]), 0)
        totals: Counter[str] = Counter()
        sums = {f"all_{name}": Sum(name) for name in _TOTALS}
        rows: Any = self.project.sessions.values("activity", "state").annotate(Count("id"), **sums)
        for row in rows:
            counts[row["activity"], row["state"] or "unknown"] = row["id__count"]
            totals.update({name: row[f"all_{name}"] or 0 for name in _TOTALS})
        tokens: Samples = {(kind,): totals[f"{kind}_tokens"] for kind in Tokens._fields}
        yield self._gauge("sessions", "Sessions.", counts, "activity", "state")
        yield self._gauge("events", "Events received.", {(): totals["event_count"]})
        yield self._gauge("steps", "Tool calls received.", {(): totals["steps"]})
        yield self._gauge("tokens", "Tokens that hosts reported.", tokens, "kind")
        yield self._gauge("cost_dollars", "Cost of the tokens with a price.", {(): totals["cost"]})

    def _of_outbox(self) -> Iterator[Metric]:
        fired = Reflection.objects.filter(session__project=self.project).values_list("detector")
        waiting = Injection.objects.filter(session__project=self.project, status__in=_WAITING)
        deliveries = Delivery.objects.filter(target__project=self.project)
        for name, text, label, rows, known in (
            ("reflections", "Reflections.", "detector", fired, ()),
            ("injections_waiting", "Texts not yet sent.", "status", waiting, _WAITING),
            ("alert_deliveries", "Alerts to targets.", "status", deliveries, Delivery.Status),
        ):
            counts = dict.fromkeys(known, 0) | dict(rows.values_list(label).annotate(Count("pk")))
            yield self._gauge(name, text, {(key,): count for key, count in counts.items()}, label)

    def _gauge(self, name: str, text: str, samples: Samples, *labels: str) -> Metric:
        own = {(self.project.name, *key): value for key, value in samples.items()}
        return _gauge(name, text, own, "project", *labels)


def _of_server() -> Iterator[Metric]:
    now = status()
    yield _gauge("beats", "Beat processes that are alive.", {(): len(now.beats)})
    yield _gauge("broker_up", "Whether the broker answers.", {(): now.broker_answers})
    workers = {(each.name,): each.workers for each in now.queues}
    yield _gauge("queue_workers", "Workers that are alive.", workers, "queue")
    backlogs = {(each.name,): each.backlog for each in now.queues if each.backlog}
    tasks = {key: each.tasks for key, each in backlogs.items()}
    yield _gauge("queue_tasks", "Tasks waiting or running.", tasks, "queue")
    ages = {key: each.oldest_seconds for key, each in backlogs.items()}
    yield _gauge("queue_oldest_task_seconds", "The age of the oldest of them.", ages, "queue")
    # Not `job`, a label that Prometheus sets itself.
    runs = {(each.name,): each.last for each in now.jobs if each.last}
    ends = {key: each.finished_at.timestamp() for key, each in runs.items()}
    yield _gauge("job_finished_timestamp_seconds", "When it last ran.", ends, "task")
    durations = {key: each.seconds for key, each in runs.items()}
    yield _gauge("job_duration_seconds", "How long its last run took.", durations, "task")
    failing = {(each.name,): each.is_failing for each in now.jobs}
    yield _gauge("job_failing", "Whether its last run failed.", failing, "task")


def _gauge(name: str, text: str, samples: Samples, *labels: str) -> Metric:
    family = GaugeMetricFamily(f"cogneti_{name}", text, labels=labels)
    for key, value in samples.items():
        family.add_metric([str(each) for each in key], float(value))
    return family
