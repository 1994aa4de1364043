"""Functions that an app offers to agents as MCP tools."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from monitor.models import TokenRole

Function = TypeVar("Function", bound=Callable[..., Any])


class Tool(NamedTuple):
    function: Callable[..., Any]
    writes: bool
    core: bool  # Listed to every session, which pays for it in context.

    @property
    def roles(self) -> tuple[TokenRole, ...]:
        return (TokenRole.AGENT, TokenRole.OPERATOR) if self.writes else tuple(TokenRole)


@dataclass
class Toolbox:
    tools: list[Tool] = field(default_factory=list)

    def tool(self, *, writes: bool, core: bool = False) -> Callable[[Function], Function]:
        """Offers a synchronous function whose first argument is the caller's `Token`.

        The agent sees its name, docstring and other arguments, and any `CognetiError` it raises.
        """

        def register(function: Function) -> Function:
            self.tools.append(Tool(function, writes, core))
            return function

        return register
