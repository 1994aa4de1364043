"""`POST /events` sits in every tool call of every agent, so it has a short way to its view.

Django's ASGI handler starts a thread for each request and changes threads at each signal. Here the
same view runs on threads that stay, each with a connection that no page can take.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.exception import convert_exception_to_response
from django.db import connection
from django.http import HttpResponseBase

from cogneti_web.serving.middleware import serve_token_route

PATH = "/api/v1/events"
THREADS = 4  # More would only compete for the interpreter.
# Plans are kept, and one made while a table was small would go on reading all of it.
_ON_CONNECT = (
    "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan; SET lock_timeout = '10s'"
)


def _leave_the_pool() -> None:
    options = {**connection.settings_dict["OPTIONS"], "pool": False, "prepare_threshold": 0}
    on_connect = f"{connection.settings_dict['ON_CONNECT']}; {_ON_CONNECT}"
    connection.settings_dict = {
        **connection.settings_dict,
        "OPTIONS": options,
        "ON_CONNECT": on_connect,
    }


_threads = ThreadPoolExecutor(THREADS, thread_name_prefix="hook", initializer=_leave_the_pool)
_serve: Any = convert_exception_to_response(serve_token_route)


async def application(scope: Any, receive: Any, send: Any) -> None:
    parts, more = [], True
    while more:
        message = await receive()
        if message["type"] == "http.disconnect":
            return
        parts.append(message.get("body", b""))
        more = message.get("more_body", False)
    loop = asyncio.get_running_loop()
    response = await loop.run_in_executor(_threads, _respond, scope, b"".join(parts))
    headers = [(name.encode(), value.encode("latin-1")) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.getvalue()})


def _respond(scope: Any, body: bytes, *, may_retry: bool = True) -> HttpResponseBase:
    request = ASGIRequest(scope, BytesIO(body))
    response: HttpResponseBase = _serve(request)
    if response.status_code >= 500:
        connection.close()
        # A connection that died while idle fails at the token, before anything is written.
        if may_retry and not hasattr(request, "auth"):
            return _respond(scope, body, may_retry=False)
    return response
