"""Without Redis, each web process relays Postgres notifications to its own sockets."""

import asyncio
import json
import logging

import psycopg
from django.conf import settings

from monitor.live import NOTIFY_CHANNEL, broadcast

logger = logging.getLogger(__name__)
RETRY_SECONDS = 1


async def relay_notifications() -> None:
    while True:
        try:
            connection = await psycopg.AsyncConnection.connect(settings.DSN, autocommit=True)
            async with connection:
                await connection.execute(f"LISTEN {NOTIFY_CHANNEL}")
                # Whatever was said while nobody listened is gone, so every page starts afresh.
                await broadcast({"type": "access.changed"})
                async for notification in connection.notifies():
                    await broadcast(json.loads(notification.payload))
        except psycopg.OperationalError as error:
            logger.warning("Live updates are waiting for Postgres: %s", error)
        await asyncio.sleep(RETRY_SECONDS)
