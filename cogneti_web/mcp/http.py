"""Streamable HTTP. It keeps no sessions, so any web process can answer any request."""

from typing import Any

from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse

from cogneti_web.mcp.catalog import Catalog, borrowed_connection
from cogneti_web.mcp.server import Context, build_server
from monitor.accounts.access import token_admit
from monitor.accounts.throttle import ThrottledError
from monitor.lib import limits
from monitor.lib.errors import CognetiError
from monitor.models import Token

manager = StreamableHTTPSessionManager(
    build_server(
        lambda context: Catalog(lambda: _request(context).auth),
        lambda context: _request(context).query_params.get("tools") == "all",
    ),
    json_response=True,
    stateless=True,
    max_request_body_size=limits.BODY_BYTES,
)


async def application(scope: Any, receive: Any, send: Any) -> None:
    try:
        token = await to_thread.run_sync(_bearer, Headers(scope=scope))
    except ThrottledError as error:
        await JSONResponse({"detail": str(error)}, 429, error.headers)(scope, receive, send)
        return
    except CognetiError as error:
        await JSONResponse({"detail": str(error)}, 503)(scope, receive, send)
        return
    if token:
        await manager.handle_request({**scope, "auth": token}, receive, send)
    else:
        refusal = JSONResponse({"detail": "Unauthorized"}, 401, {"WWW-Authenticate": "Bearer"})
        await refusal(scope, receive, send)


def _request(context: Context) -> Any:
    return context.request


def _bearer(headers: Headers) -> Token | None:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    with borrowed_connection():
        return token_admit(secret.strip()) if scheme.lower() == "bearer" else None
