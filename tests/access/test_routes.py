"""Walks every route as every kind of caller."""

import json
import re

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.access.rules import ANYONE, CALLERS, MARK, MARKED
from tests.access.table import AREAS, RULES, api_operations, fill, routes

# Someone from another project has their own lists, but none of this project's things.
PEERS = {"outsider": "operator", "foreign token": "operator token"}
WRITE = re.compile(
    r"\s*(INSERT|UPDATE|DELETE)\b(?!.*(axes_|django_session|SET .used_at))", re.DOTALL
)
pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")


def test_every_route_has_a_rule_and_every_rule_a_route():
    # Ninja adds its bare root, which only ever answers 404.
    assert {route.split()[1] for route in RULES} == set(routes()) - {"/api/v1/"}
    assert api_operations() <= RULES.keys()


@pytest.fixture
def ask(project, other_project, api_as, viewer, operator, admin, outsider):
    """Makes one request, and undoes whatever it did."""
    clients = {"stranger": Client()}
    users = {"viewer": viewer, "operator": operator, "admin": admin, "outsider": outsider}
    for name, user in users.items():
        clients[name] = Client()
        clients[name].force_login(user)
    for role in ("agent", "viewer", "operator"):
        clients[f"{role} token"] = Client(headers=api_as(role).headers)
    clients["foreign token"] = Client(headers=api_as("operator", other_project).headers)

    def request(caller, method, path, body=None):
        client = clients[caller]
        cookies = client.cookies.output(header="", attrs=[], sep=";")
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            content = json.dumps(body or {})
            response = client.generic(
                method, path, content, "application/json", HTTP_COOKIE=cookies
            )
            response.body = b"" if response.streaming else response.content
            response.wrote = any(WRITE.match(query["sql"]) for query in queries)
            transaction.set_rollback(True)
        client.cookies.load(cookies)
        return response

    return request


def is_refusal(response):
    to_sign_in = response.get("Location", "").startswith("/login/?next=")
    return response.status_code in (401, 403, 404, 405) or to_sign_in


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS, ids=lambda area: area.__name__.rpartition(".")[2])
def test_each_route_admits_exactly_those_in_its_rule(area, ask, project, agent):
    values = {"project": project.pk} | area.populate(project, agent)
    faults = []
    for route in area.RULES:
        (method, path), rule = route.split(), RULES[route][1]
        url = f"{fill(path, values)}?{rule.query}"
        for caller in sorted(CALLERS):
            allowed = caller in rule.allowed or (
                PEERS.get(caller) in rule.allowed and "{" not in path
            )
            response = ask(caller, method, url, rule.body)
            if is_refusal(response) == allowed or (response.wrote and not allowed):
                faults.append(f"{route}: {response.status_code} for {caller}")
            if (caller in PEERS or not allowed) and MARK.encode() in response.body:
                faults.append(f"{route} shows the project's text to {caller}")
            if "html" in response.get("Content-Type", "") and MARKED[:8].encode() in response.body:
                faults.append(f"{route} holds an agent's text as markup")
        if f"POST {path}" not in RULES and rule.allowed is not ANYONE:
            faults += [
                f"POST {path} has no rule, yet it writes"
                for caller in ("admin", "operator token")
                if ask(caller, "POST", url).wrote and not ask(caller, "GET", url).wrote
            ]
    assert faults == []
