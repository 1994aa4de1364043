"""ASGI wrappers, for what has to happen before Django sees a request."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from cogneti_web.mcp import lane as mcp_lane
from cogneti_web.serving import hook_lane
from monitor.api.parsing import BODY_TOO_LARGE
from monitor.lib import limits
from monitor.live import hint_buffer
from monitor.live.relay import relay

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]
SOCKET_PATH = "/ws/"


async def lifespan(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    tasks = [asyncio.create_task(job()) for job in (hint_buffer.run, mcp_lane.run, relay)]
    await send({"type": "lifespan.startup.complete"})
    await receive()
    for task in tasks:
        task.cancel()
    await send({"type": "lifespan.shutdown.complete"})


def limit_body(application: Application) -> Application:
    """Django spools a whole body to disk before it looks at the size."""

    async def wrapper(scope: Message, receive: Receive, send: Send) -> None:
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limits.BODY_BYTES:
                return message
            await _refuse_body(send)
            return {"type": "http.disconnect"}

        async def unless_refused(message: Message) -> None:
            if received <= limits.BODY_BYTES:
                await send(message)

        if int(_header(scope, b"content-length") or 0) > limits.BODY_BYTES:
            await _refuse_body(send)
        else:
            await application(scope, counting, unless_refused)

    return wrapper


def with_own_lanes(application: Application) -> Application:
    lanes = dict.fromkeys(mcp_lane.PATHS, mcp_lane.application)
    lanes[hook_lane.PATH] = hook_lane.application

    async def wrapper(scope: Message, receive: Receive, send: Send) -> None:
        await lanes.get(scope["path"], application)(scope, receive, send)

    return wrapper


def keep_ids_encoded(application: Application) -> Application:
    """A session id may hold slashes, so its path is decoded only after routing."""

    async def wrapper(scope: Message, receive: Receive, send: Send) -> None:
        if scope["path"].startswith("/api/v1/sessions/"):
            scope = {**scope, "path": scope["raw_path"].decode("latin-1")}
        await application(scope, receive, send)

    return wrapper


def same_origin(application: Application) -> Application:
    """Browsers send cookies with any site's websocket, so only our own pages may open one."""

    async def wrapper(scope: Message, receive: Receive, send: Send) -> None:
        origin = _header(scope, b"origin")
        ours = origin.partition("://")[2] in (
            _header(scope, b"host"),
            urlsplit(settings.PUBLIC_URL).netloc,
        )
        if origin and ours and scope["path"] == SOCKET_PATH:
            await application(scope, receive, send)
        else:
            await receive()
            await send({"type": "websocket.close"})

    return wrapper


def _header(scope: Message, name: bytes) -> str:
    return next((value.decode("latin-1") for key, value in scope["headers"] if key == name), "")


async def _refuse_body(send: Send) -> None:
    body = json.dumps({"detail": BODY_TOO_LARGE}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
