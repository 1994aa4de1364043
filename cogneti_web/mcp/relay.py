"""The tools of a running Cogneti, reached over HTTP."""

from typing import Any

import httpx
from mcp import types

from monitor.errors import CognetiError

_LIST_SECONDS = 10  # A host does not start its agent until it has the list.
_CALL_SECONDS = 120


class NotServedError(CognetiError):
    """The request was not carried out, so it is safe to make it elsewhere."""


class Relay:
    """The server keeps no sessions: one POST is a whole exchange, and a restart breaks nothing."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/").removesuffix("/mcp")
        self.token = token

    def list(self) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate(self._ask("tools/list", {}, _LIST_SECONDS))

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        sent = {"name": params.name, "arguments": params.arguments or {}, "_meta": params.meta}
        return types.CallToolResult.model_validate(self._ask("tools/call", sent, _CALL_SECONDS))

    def _ask(self, method: str, params: dict[str, Any], seconds: int) -> Any:
        try:
            response = httpx.post(
                f"{self.url}/mcp",
                json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
                headers={
                    "Authorization": f"Bearer {self.token}",
                    "Accept": "application/json, text/event-stream",
                },
                timeout=httpx.Timeout(seconds, connect=5),
                trust_env=httpx.URL(self.url).host not in ("127.0.0.1", "localhost", "::1"),
            )
            if response.status_code == httpx.codes.UNAUTHORIZED:
                raise NotServedError(f"Cogneti at {self.url} does not accept the token.")
            reply = response.raise_for_status().json()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise NotServedError(f"Cogneti at {self.url} cannot be reached: {error}") from error
        except (httpx.HTTPError, ValueError) as error:
            raise CognetiError(f"Cogneti at {self.url} failed: {error}".splitlines()[0]) from error
        if "result" not in reply:
            raise CognetiError(f"Cogneti at {self.url} refused the request: {reply.get('error')}")
        return reply["result"]
