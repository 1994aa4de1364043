"""Tells open pages that something has changed. They then fetch it, so a lost hint loses no data."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from asgiref.sync import async_to_sync
from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.conf import settings
from django.db import connection, transaction

logger = logging.getLogger(__name__)

GROUP = "console"
NOTIFY_CHANNEL = "cogneti_live"
GATHER_SECONDS = 0.1
# A notification holds under 8,000 bytes. Past this many ids, the hint means "any of them".
_MAX_IDS = 200

Message = dict[str, Any]
Hint = tuple[int, str, Collection[int]]


def changed(project_id: int, topic: str, ids: Collection[int] = ()) -> None:
    """After the commit, refreshes the parts of pages that are marked `data-live="TOPIC"`."""
    transaction.on_commit(lambda: hint_buffer.add((project_id, topic, ids)), robust=True)


def sessions_changed(project_id: int, session_ids: Collection[int] = ()) -> None:
    changed(project_id, "sessions", session_ids)


def access_changed() -> None:
    """Makes every socket check again who it belongs to and what it may see."""
    transaction.on_commit(lambda: _publish({"type": "access.changed"}), robust=True)


async def broadcast(message: Message) -> None:
    """Through Redis, to every web process."""
    if layer := get_channel_layer():
        await layer.group_send(GROUP, message)


class HintBuffer:
    """In a web process, sends hints in the background: no hook waits for Redis or a browser."""

    def __init__(self) -> None:
        self._hints: list[Hint] = []
        self._is_running = False

    def add(self, hint: Hint) -> None:
        if self._is_running:
            self._hints.append(hint)
        else:
            _publish(*merged([hint]))

    async def run(self) -> None:
        send = broadcast if settings.REDIS_URL else database_sync_to_async(_notify, False)
        self._is_running = True
        while True:
            await asyncio.sleep(GATHER_SECONDS)
            due = self._hints[:]
            del self._hints[: len(due)]  # Other threads may have added more by now.
            try:
                for message in merged(due):
                    await asyncio.wait_for(send(message), timeout=5)
            except Exception as error:  # Pages start afresh when their socket is back.
                logger.warning("Live updates were lost: %r", error)


hint_buffer = HintBuffer()


def merged(hints: Iterable[Hint]) -> list[Message]:
    """One message for each project and topic. No ids means any."""
    by_topic: defaultdict[tuple[int, str], list[Collection[int]]] = defaultdict(list)
    for project_id, topic, ids in hints:
        by_topic[project_id, topic].append(ids)
    messages = []
    for (project_id, topic), groups in by_topic.items():
        ids = set().union(*groups)
        named = sorted(ids) if all(groups) and len(ids) <= _MAX_IDS else []
        messages.append(
            {"type": "topic.changed", "project": project_id, "topic": topic, "ids": named}
        )
    return messages


def _publish(message: Message) -> None:
    if settings.REDIS_URL:
        async_to_sync(broadcast)(message)
    else:
        _notify(message)


def _notify(message: Message) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, %s)", [NOTIFY_CHANNEL, json.dumps(message)])
