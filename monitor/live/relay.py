"""Each web process listens once, to Redis or else to Postgres, and tells its own sockets."""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress

import psycopg
from channels.layers import get_channel_layer
from django.conf import settings
from redis import RedisError

from monitor.live import GROUP, NOTIFY_CHANNEL, Message

logger = logging.getLogger(__name__)
RETRY_SECONDS = 1
_RENEW_SECONDS = 30  # Redis forgets a group's members when it is flushed, and after a day.

listeners: set[Callable[[Message], None]] = set()


async def relay() -> None:
    while True:
        try:
            await (_from_redis() if settings.REDIS_URL else _from_postgres())
        except (psycopg.OperationalError, RedisError, OSError) as error:
            logger.warning("Live updates are waiting for their server: %s", error)
        await asyncio.sleep(RETRY_SECONDS)


async def _from_postgres() -> None:
    async with await psycopg.AsyncConnection.connect(settings.DSN, autocommit=True) as connection:
        await connection.execute(f"LISTEN {NOTIFY_CHANNEL}")
        _start_afresh()
        async for notification in connection.notifies():
            _tell(json.loads(notification.payload))


async def _from_redis() -> None:
    layer = get_channel_layer()
    assert layer  # noqa: S101
    channel = await layer.new_channel()
    await layer.group_add(GROUP, channel)
    _start_afresh()
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(_RENEW_SECONDS):
                while True:
                    _tell(await layer.receive(channel))
        await layer.group_add(GROUP, channel)


def _start_afresh() -> None:
    """Whatever was said while nobody listened is gone."""
    _tell({"type": "access.changed"})


def _tell(message: Message) -> None:
    for listener in listeners:
        listener(message)
