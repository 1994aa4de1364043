import re

import pytest
from django.test import Client

from monitor.accounts.access import user_create
from tests.access.table import RULES


def test_every_form_needs_its_csrf_token(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    for route in RULES:
        method, path = route.split()
        if method == "POST" and not path.startswith(("/api/", "/v1/")):
            response = client.post(re.sub(r"\{\w+\}", "1", path))
            assert response.status_code == 404 or "CSRF" in response.text, route


def test_pages_run_only_our_own_scripts(client, project):
    policy = client.get("/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "script-src" not in policy
    assert "frame-ancestors 'none'" in policy


@pytest.mark.slow
def test_guessing_a_password_is_throttled_for_that_address_alone(project):
    def sign_in(password, address="127.0.0.1"):
        fields = {"username": "dev", "password": password}
        return Client().post("/login/", fields, REMOTE_ADDR=address).status_code

    user_create(username="dev", role="viewer", password="a long phrase")
    assert [sign_in("guess") for _ in range(5)] == [200] * 4 + [429]
    assert sign_in("a long phrase") == 429
    assert sign_in("a long phrase", "127.0.0.2") == 302
