"""What each queue holds, waiting or running, as either broker stores it."""

import json
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import redis
from django.conf import settings
from django.db import connection

from monitor.lib.background import Queue
from monitor.operations.reporting import SENT_AT

_TIMEOUT_SECONDS = 2


class Backlog(NamedTuple):
    tasks: int = 0
    oldest_seconds: float = 0


def backlogs() -> dict[str, Backlog] | None:
    """None if the broker does not answer."""
    if not settings.REDIS_URL:
        return _of_postgres()
    timeouts = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
    with suppress(redis.RedisError), redis.from_url(settings.REDIS_URL, **timeouts) as client:
        return _of_redis(client)
    return None


def _of_postgres() -> dict[str, Backlog]:
    # A queue's table is made when it is first used.
    query = """
        SELECT queue_name, queue_length, coalesce(oldest_msg_age_sec, 0) FROM pgmq.metrics_all()
    """
    with connection.cursor() as cursor:
        cursor.execute(query)
        found = {name: Backlog(*figures) for name, *figures in cursor}
    return {queue: found.get(queue, Backlog()) for queue in Queue}


def _of_redis(client: Any) -> dict[str, Backlog]:
    # A worker takes messages ahead of time, which moves them from their list to this hash.
    taken = defaultdict(list)
    for _, entry in client.hscan_iter("unacked", count=1000):
        message, _, queue = json.loads(entry)
        taken[queue].append(_age(message))
    found: dict[str, Backlog] = {}
    for queue in Queue:
        oldest = [_age(json.loads(each)) for each in client.lrange(queue, -1, -1)]
        ages = taken[queue]
        found[queue] = Backlog(client.llen(queue) + len(ages), max(ages + oldest, default=0))
    return found


def _age(message: dict[str, Any]) -> float:
    return max(0.0, time.time() - float(message["headers"].get(SENT_AT, "inf")))
