"""The whole API, as Schemathesis explores it, and with values that no schema would suggest."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlencode

from django.db import transaction
from django.test import Client

from cogneti_web.api import api as routes
from tests.fuzz.mutations import NASTY, SCALE, rounds, watched
from tests.monitor.operations import store

# A reply's status is not checked against the schema, which leaves out the errors that all share.
CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"
CONFIG = """
[[operations]]
exclude-method = "DELETE"
parameters = {{ {} }}
"""


def test_no_request_that_the_schema_suggests_gets_a_server_error(server, project, api, tmp_path):
    store.fill(project, api)
    if SCALE % 2:  # Or else Schemathesis makes up the ids.
        pinned = ", ".join(f'"path.{name}" = "{value}"' for name, value in ids(api).items())
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(pinned))
    run = subprocess.run(
        [
            Path(sys.executable).with_name("schemathesis"),
            *("run", f"{server.url}/api/v1/openapi.json", "--url", server.url),
            *("--header", f"Authorization: Bearer {api.token}", "--checks", CHECKS),
            # It would learn the project's name, and be refused everything after that.
            *("--exclude-name", "DELETE /api/v1/project"),
            *("--phases", "fuzzing" if SCALE == 1 else "coverage,fuzzing"),
            *("--max-examples", str(3 * SCALE), "--seed", str(SCALE), "--request-timeout", "60"),
            *("--suppress-health-check", "all", "--no-color", "--max-redirects", "0"),
        ],
        env=os.environ | {"NO_PROXY": "127.0.0.1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    print(run.stdout[-20_000:])
    assert run.returncode == 0, run.stderr
    assert api.get("/project")["name"] == project.name


def ids(api):
    """Things that exist, by the names that paths give them."""
    lists = {"fact": "/facts", "id": "/lens/entries", "skill": "/skills"}
    lists["reflection"] = "/sessions/s1/reflections"
    found = {name: api.get(path)["items"][0]["id"] for name, path in lists.items()}
    return found | {"session": "s1", "artifact": api.post("/artifacts", {"text": "Any"})["handle"]}


def example(schema, definitions, chance):
    """A value that fits the schema, but for a nasty one here and there."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if chance.random() < 0.15:
        return chance.choice(NASTY)
    if options := schema.get("anyOf") or schema.get("allOf"):
        return example(chance.choice(options), definitions, chance)
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if "properties" in schema:
        return {
            name: example(each, definitions, chance)
            for name, each in schema["properties"].items()
            if name in schema.get("required", ()) or chance.random() < 0.4
        }
    if schema.get("type") == "array":
        return [example(schema.get("items", {}), definitions, chance)]
    plain = {"string": "s1", "integer": 1, "number": 0.5, "boolean": True, "null": None}
    return plain.get(schema.get("type"), chance.choice(NASTY))


def test_no_nasty_value_gets_a_server_error(project, api):
    store.fill(project, api)
    known, schema, statuses = ids(api), routes.get_openapi_schema(), set()
    definitions = schema["components"]["schemas"]
    operations = [(path, *each) for path, item in schema["paths"].items() for each in item.items()]
    client = Client(headers=api.headers)
    for chance in rounds(150, "api"):
        path, method, operation = chance.choice(operations)
        values = {"path": {}, "query": {}}
        for each in operation.get("parameters", ()):
            if each.get("required") or chance.random() < 0.5:
                value = example(each["schema"], definitions, chance)
                if each["in"] == "path" and chance.random() < 0.8:
                    value = known.get(each["name"], value)
                values[each["in"]][each["name"]] = str(value).encode(errors="surrogatepass")
        url = path.format(**{name: quote(each, safe="") for name, each in values["path"].items()})
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        body = json.dumps(example(content["schema"], definitions, chance)) if content else ""
        request = method.upper(), f"{url}?{urlencode(values['query'])}", body, "application/json"
        with watched(request), transaction.atomic():
            status = client.generic(*request).status_code
            # With no worker, the sandbox is not to be had.
            assert status < 500 or (status == 503 and "/skills" in path)
            transaction.set_rollback(True)
        statuses.add(status)
    assert statuses >= {200, 400, 404, 422}
