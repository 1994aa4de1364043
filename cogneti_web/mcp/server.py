"""The protocol's side of the server, which is the same for every transport and needs no Django."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Protocol

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from monitor.lib.errors import CognetiError

# In a call's `_meta`: where the caller's folder stands in git.
COMMIT, ROOT_COMMIT = "cogneti/commit", "cogneti/root-commit"
PUSHED_COMMIT = "cogneti/pushed-commit"
INSTRUCTIONS = (
    "Cogneti is this project's shared memory. Search its facts before you rely on an "
    "assumption about the code, add what you learn, and retract what you find to be false. "
    "Only a fact marked VERIFIED was checked against the code."
)

Context = ServerRequestContext[Any, Any]


class Tools(Protocol):
    """The tools of one caller. Both methods block."""

    def list(self, everything: bool = False) -> types.ListToolsResult: ...

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult: ...


def build_server(
    tools_for: Callable[[Context], Tools],
    lists_all: Callable[[Context], bool] = lambda _: False,
    instructions: str | None = INSTRUCTIONS,
) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        try:
            return await to_thread.run_sync(tools_for(context).list, lists_all(context))
        except CognetiError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            return await to_thread.run_sync(tools_for(context).call, params)
        except CognetiError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)

    return Server(
        "cogneti",
        version=version("cogneti"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
