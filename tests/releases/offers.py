"""What programs can rely on, one promise a line: routes, MCP tools, commands and the client.

A line with "needs" is a demand on the caller. Any other line is an offer.
"""

import inspect
import json

import typer

from cogneti_web import cli
from cogneti_web.api import api
from cogneti_web.mcp.catalog import OFFERS
from monitor.hosts import cogneti_client


def current():
    return {*_routes(), *_tools(), *_commands(typer.main.get_command(cli.app)), *_client()}


def breaks(released, now):
    """Offers that are gone, and new demands on something that was already offered."""
    gone = {line for line in released - now if " needs " not in line}
    demands = {line for line in now - released if " needs " in line}
    return gone | {line for line in demands if _is_about_the_old(line, released)}


def _is_about_the_old(demand, released):
    owner, _, name = demand.partition(" needs ")
    holder = name.rpartition(".")[0]
    return f"{owner} takes {holder} object" in released if holder else owner in released


def _routes():
    document = json.loads(json.dumps(api.get_openapi_schema()))
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            yield route
            for each in operation.get("parameters", ()):
                yield from _input(route, each["name"], each["schema"], document, each["required"])
            for body in operation.get("requestBody", {}).get("content", {}).values():
                yield from _input(route, "body", body["schema"], document)
            for status, reply in operation["responses"].items():
                for body in reply.get("content", {}).values():
                    yield from _output(route, status, body["schema"], document)


def _tools():
    for name, offer in OFFERS.items():
        schema = offer.listing.input_schema
        yield f"MCP {name}"
        yield from _input(f"MCP {name}", "arguments", schema, schema)


def _input(owner, name, schema, document, is_required=False):
    if is_required:
        yield f"{owner} needs {name}"
    for form in _forms(schema, document):
        for kind in form.get("enum", [form.get("type", "any")]):
            yield f"{owner} takes {name} {kind}"
        for key, inner in _members(form):
            yield from _input(
                owner, name + key, inner, document, key[1:] in form.get("required", ())
            )


def _output(owner, name, schema, document):
    forms = _forms(schema, document)
    # On one line, as a reply that may now also be null is a break.
    yield f"{owner} gives {name} {'|'.join(sorted({form.get('type', 'any') for form in forms}))}"
    for form in forms:
        for key, inner in _members(form):
            yield from _output(owner, name + key, inner, document)


def _forms(schema, document):
    if reference := schema.get("$ref"):
        schema = document
        for key in reference.split("/")[1:]:
            schema = schema[key]
    choices = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    return [form for each in choices for form in _forms(each, document)] if choices else [schema]


def _members(form):
    members = {f".{key}": inner for key, inner in form.get("properties", {}).items()}
    members |= {"[]": form.get("items"), ".*": form.get("additionalProperties")}
    return [(key, inner) for key, inner in members.items() if isinstance(inner, dict)]


def _commands(command, name="cogneti"):
    yield name
    for place, each in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"{name} takes argument {place + 1}"
        yield from [f"{name} needs argument {place + 1}"] * each.required
    for each in (p for p in command.params if p.param_type_name == "option"):
        yield from (f"{name} takes {flag}" for flag in (*each.opts, *each.secondary_opts))
        yield from [f"{name} needs {each.opts[0]}"] * each.required
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _client():
    members = inspect.getmembers(cogneti_client.Session, inspect.isfunction)
    methods = [method for name, method in members if name[0] != "_" or name.endswith("__")]
    for function in (cogneti_client.tool, *methods):
        owner = f"Python {function.__qualname__}"
        yield owner
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            is_rest = each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
            yield f"{owner} takes {each.name}" + ("" if is_rest else f" at {place}")
            if each.default is each.empty and not is_rest:
                yield f"{owner} needs {each.name}"
