"""The server that a host starts in an agent's folder."""

import socket
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from cogneti_web.cli.common import database
from cogneti_web.mcp.server import COMMIT, PUSHED_COMMIT, ROOT_COMMIT, Tools, build_server
from cogneti_web.stack import home
from monitor.hosts.api_client import ApiClient, NotSentError, UnknownTokenError
from monitor.lib.errors import CognetiError

if TYPE_CHECKING:
    from monitor.models import Token

Result = TypeVar("Result")
_LIST_SECONDS = 10  # A host does not start its agent until it has the list.
_ALIVE_SECONDS = 2
_CALL_SECONDS = 120


def serve(tools: Tools, folder: Path, *, all_tools: bool) -> None:
    located = _Located(tools, folder)
    _run(build_server(lambda _: located, lambda _: all_tools))


def serve_nothing(folder: Path) -> None:
    """A host that is connected for a whole user also starts it in folders of no project."""
    _run(build_server(lambda _: _Unconnected(folder), instructions=None))


def _run(server: Server[Any]) -> None:
    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


@dataclass
class Relay:
    """A running server's tools. It keeps no sessions, so a restart breaks nothing."""

    client: ApiClient

    def list(self, everything: bool = False) -> types.ListToolsResult:
        # A server that is busy, or loads its tools for the first time, is worth the longer wait.
        self.client.send("GET", "/healthz", seconds=_ALIVE_SECONDS)
        listing = self._ask("tools/list", {}, _LIST_SECONDS, "?tools=all" * everything)
        return types.ListToolsResult.model_validate(listing)

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        sent = {"name": params.name, "arguments": params.arguments or {}, "_meta": params.meta}
        return types.CallToolResult.model_validate(self._ask("tools/call", sent, _CALL_SECONDS))

    def _ask(self, method: str, params: dict[str, Any], seconds: int, query: str = "") -> Any:
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.client.ask(f"/mcp{query}", itemgetter("result"), body, seconds)


class Local(ExitStack):
    """This machine's Cogneti: its server while one runs, and otherwise its database.

    Going through the server spares each of many agents its own Django and its own connections.
    """

    def __init__(self, *, project: str, secret: str, folder: Path) -> None:
        super().__init__()
        self.project, self.secret, self.folder = project, secret, folder
        self._opening = threading.Lock()
        self._catalog: Tools | None = None

    def list(self, everything: bool = False) -> types.ListToolsResult:
        return self._ask(lambda tools: tools.list(everything))

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        return self._ask(lambda tools: tools.call(params))

    def _ask(self, question: Callable[[Tools], Result]) -> Result:
        if self.secret and (home.folder() / "url").exists():
            with suppress(NotSentError, UnknownTokenError):  # The server did nothing.
                return question(Relay(ApiClient(home.server_url(), self.secret)))
        return question(self.open())

    def open(self) -> Tools:
        with self._opening:
            if not self._catalog:
                self.enter_context(database())
                from cogneti_web.mcp.catalog import Catalog

                self._catalog = Catalog(self._token)
            return self._catalog

    def _token(self) -> "Token":
        from monitor.accounts.access import token_create, token_find
        from monitor.accounts.projects import project_named

        if self.secret:
            if token := token_find(self.secret):
                return token
            raise CognetiError("The token is unknown or revoked. Run `cogneti connect` again.")
        project = project_named(self.project)
        name = f"mcp {socket.gethostname()}:{self.folder}"[-200:]
        own = project.tokens.filter(name=name, role="agent", revoked_at=None)
        if not own.exists():
            token_create(project=project, role="agent", name=name)
        return own.earliest("pk")


@dataclass
class _Unconnected:
    folder: Path

    def list(self, everything: bool = False) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[])

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        raise CognetiError(f"{self.folder} is connected to no project. Run `cogneti connect`.")


@dataclass
class _Located:
    """Adds the folder's commit to each call, as an agent seldom knows it."""

    tools: Tools
    folder: Path

    def list(self, everything: bool = False) -> types.ListToolsResult:
        return self.tools.list(everything)

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        meta: dict[str, Any] = {}
        if commit := self._git("rev-parse", "--verify", "HEAD"):
            unpushed = self._git("rev-list", "--boundary", "HEAD", "--not", "--remotes").split()
            pushed = next((each[1:] for each in unpushed if each.startswith("-")), "")
            meta = {COMMIT: commit, PUSHED_COMMIT: pushed, ROOT_COMMIT: self._root_commit}
        return self.tools.call(params.model_copy(update={"meta": meta}))

    @cached_property
    def _root_commit(self) -> str:
        return self._git("rev-list", "--first-parent", "--max-parents=0", "HEAD")

    def _git(self, *arguments: str) -> str:
        try:
            return subprocess.run(
                ["git", *arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=30,
                check=True,
            ).stdout.strip()
        except (OSError, subprocess.SubprocessError):
            return ""
