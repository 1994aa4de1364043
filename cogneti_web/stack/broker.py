"""Kombu's Postgres transport, over Django's connections.

As it comes, each publisher keeps two connections of its own, one of them a listener that is never
read, and consumers are woken through a table that a crash of Postgres empties.
"""

# mypy: allow-untyped-calls

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from kombu.transport import pgmq
from pgmq import PGMQueue

# Kombu hides this itself, but not from other threads.
warnings.filterwarnings("ignore", r"list_queues\(\) now returns")


class _DjangoPool:
    @contextmanager
    def connection(self) -> Iterator[Any]:
        # A request that waited for a second connection could wait for itself.
        is_borrowed = connection.connection is None
        connection.ensure_connection()
        try:
            yield connection.connection
        finally:
            if is_borrowed:
                connection.close()


class Channel(pgmq.Channel):
    connection: Any

    @cached_property
    def pgmq(self) -> PGMQueue:
        """Kept, for tasks that end after the worker has reconnected."""
        return super().pgmq

    def basic_consume(self, queue: str, *args: Any, **kwargs: Any) -> Any:
        self.connection._register_notify_queue(queue)
        return super().basic_consume(queue, *args, **kwargs)

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        with _DjangoPool().connection() as postgres:
            super()._put(queue, message, **kwargs)
            postgres.execute("SELECT pg_notify(%s, '')", [f"pgmq.q_{queue}.INSERT"])

    def _pgmq_message_to_python(self, pgmq_message: Any, queue: str) -> Any:
        pgmq_message.message = json.loads(pgmq_message.message)  # Django leaves JSON as text.
        return super()._pgmq_message_to_python(pgmq_message, queue)

    def _maybe_enable_notify(self, *args: Any, **kwargs: Any) -> None:
        """`_put` notifies, in place of a trigger."""


class Transport(pgmq.Transport):
    Channel = Channel
    connection_errors = (*pgmq.Transport.connection_errors, OperationalError, InterfaceError)

    def _create_pgmq_client(self) -> PGMQueue:
        pool: Any = _DjangoPool()
        return PGMQueue(conn_string=settings.DSN, pool=pool, init_extension=False)
