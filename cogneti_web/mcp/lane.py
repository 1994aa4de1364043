"""Loads the MCP server at its first request. It takes 30 MB, and many teams never call it."""

import asyncio
from importlib import import_module
from typing import Any

PATHS = ("/mcp", "/mcp/")
_MODULE = "cogneti_web.mcp.http"
_wanted, _running = asyncio.Event(), asyncio.Event()


async def run() -> None:
    """Lasts as long as the web process, as the server's tasks must outlive any one request."""
    await _wanted.wait()
    http = await asyncio.to_thread(import_module, _MODULE)
    async with http.manager.run():
        _running.set()
        await asyncio.Future()


async def application(scope: Any, receive: Any, send: Any) -> None:
    _wanted.set()
    await _running.wait()
    await import_module(_MODULE).application(scope, receive, send)
