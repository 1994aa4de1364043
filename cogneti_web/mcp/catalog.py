"""Runs the apps' tools for one token, against the database."""

import inspect
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pydantic
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import OperationalError, connections
from django.http import Http404
from mcp import types
from mcp.server.mcpserver.utilities.func_metadata import UntitledJsonSchema, func_metadata
from pydantic_core import to_jsonable_python

from cogneti_web.mcp.server import COMMIT, PUSHED_COMMIT, ROOT_COMMIT
from memory.facts import tools as facts
from memory.facts.repository import Repository
from memory.lens import tools as lens
from memory.skills import tools as skills
from monitor.api.tools import Tool
from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError
from monitor.models import Token
from monitor.protocol import tools as protocol

logger = logging.getLogger(__name__)


class _Offer:
    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        token_parameter = next(iter(inspect.signature(tool.function).parameters))
        self.arguments = func_metadata(tool.function, [token_parameter], structured_output=False)
        schema = self.arguments.arg_model.model_json_schema(schema_generator=UntitledJsonSchema)
        del schema["title"]
        description = inspect.getdoc(tool.function) or ""
        self.summary = description.partition("\n\n")[0].replace("\n", " ")
        self.listing = types.Tool(
            name=tool.function.__name__,
            description=description,
            input_schema=schema,
            annotations=types.ToolAnnotations(read_only_hint=not tool.writes),
        )


OFFERS = {
    tool.function.__name__: _Offer(tool)
    for app in (facts, lens, skills, protocol)
    for tool in app.toolbox.tools
}


def more_tools(token: Token, name: str = "", arguments: dict[str, Any] | None = None) -> object:
    """Cogneti's other tools, for facts, lens, skills, artifacts, known errors and the protocol.

    With nothing, it lists them. With a `name`, it describes one. With `arguments` too, it runs it.
    """
    if name:
        return _offer_for(token, name).listing.model_dump(include={"description", "input_schema"})
    others = (each for each in _offers_for(token) if not each.tool.core)
    return "\n".join(f"{each.listing.name}: {each.summary}" for each in others)


# A host lets its model call only what is listed, so this is the way to the rest.
_MORE = _Offer(Tool(more_tools, writes=False, core=True))
_MORE.listing.annotations = None  # What it runs may write.


def _offers_for(token: Token) -> list[_Offer]:
    return [offer for offer in OFFERS.values() if token.role in offer.tool.roles]


def _offer_for(token: Token, name: str) -> _Offer:
    if not (offer := _MORE if name == _MORE.listing.name else OFFERS.get(name)):
        raise CognetiError(f"There is no tool named {name[:100]!a}.")
    if token.role not in offer.tool.roles:
        needed = " or ".join(offer.tool.roles)
        raise CognetiError(f"This needs a token with the role {needed}, not {token.role}.")
    return offer


@dataclass
class Catalog:
    find_token: Callable[[], Token]

    def list(self, everything: bool = False) -> types.ListToolsResult:
        with borrowed_connection():
            offers = _offers_for(self.find_token())
        listed = offers if everything else [*(each for each in offers if each.tool.core), _MORE]
        return types.ListToolsResult(tools=[offer.listing for offer in listed])

    def call(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        with borrowed_connection(), _faults_worded(params.name):
            token = self.find_token()
            offer = _offer_for(token, params.name)
            arguments = offer.arguments.validate_arguments(_storable(params.arguments or {}))
            if offer is _MORE and arguments["name"] and arguments["arguments"] is not None:
                offer = _offer_for(token, arguments["name"])
                arguments = offer.arguments.validate_arguments(arguments["arguments"])
            if "commit" in arguments and not arguments["commit"]:
                arguments["commit"] = _commit_of_folder(token, _storable(params.meta or {}))
            return _result(offer.tool.function(token, **arguments))


@contextmanager
def borrowed_connection() -> Iterator[None]:
    """Outside a Django request, nothing else gives a thread's connection back to the pool."""
    try:
        yield
    except OperationalError as error:
        raise CognetiError("The database is unavailable. Try again.") from error
    finally:
        connections.close_all()


@contextmanager
def _faults_worded(tool: str) -> Iterator[None]:
    try:
        yield
    except pydantic.ValidationError as error:
        faults = (f"`{'.'.join(map(str, e['loc']))}`: {e['msg']}" for e in error.errors()[:5])
        raise CognetiError("; ".join(faults)) from error
    except ValidationError as error:
        raise CognetiError(" ".join(error.messages)) from error
    except (Http404, ObjectDoesNotExist) as error:
        raise CognetiError("There is no such thing in this token's project.") from error
    except (CognetiError, OperationalError):
        raise
    except Exception as error:
        logger.exception("The tool %s failed", tool)
        raise CognetiError("The tool failed. Cogneti's log has the cause.") from error


def _commit_of_folder(token: Token, meta: dict[str, Any]) -> str:
    """A folder of some other repository says nothing about where its agent stands in this one."""
    names, lacks = (COMMIT, PUSHED_COMMIT, ROOT_COMMIT), Repository(token.project).lacks
    commit, pushed, root = (str(meta.get(name, ""))[:64] for name in names)
    if not commit or lacks(root or commit):
        return ""
    return pushed if pushed and lacks(commit) else commit


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def _result(returned: object) -> types.CallToolResult:
    data = to_jsonable_python(returned, by_alias=True)
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content=data if isinstance(data, dict) else None,
    )
