import time

import pytest


@pytest.fixture(autouse=True)
def small_allowance(settings):
    settings.REQUESTS_PER_MINUTE = 3


def ask(api, times=1):
    return [api.request("GET", "/project") for _ in range(times)][-1]


def test_a_token_past_its_limit_is_told_when_to_come_back(agent, project):
    assert ask(agent, 3).status_code == 200
    event = {"session": "s1", "type": "stop"}
    refused = agent.request("POST", "/events", {"events": [event]})
    assert refused.status_code == 429
    assert 1 <= int(refused["Retry-After"]) <= 20
    assert "3 requests a minute" in refused.json()["detail"]
    assert not project.sessions.exists()


def test_one_token_does_not_use_up_another(agent, api):
    assert ask(agent, 4).status_code == 429
    assert ask(api).status_code == 200


@pytest.mark.slow
def test_a_caller_that_waits_as_told_is_let_in(agent, settings):
    settings.REQUESTS_PER_MINUTE = 60
    while (refused := ask(agent)).status_code == 200:
        pass
    time.sleep(int(refused["Retry-After"]))
    assert ask(agent).status_code == 200


def test_otlp_exporters_are_told_too(agent, client):
    ask(agent, 3)
    refused = client.post("/v1/traces", {}, "application/json", headers=agent.headers)
    assert (refused.status_code, refused.has_header("Retry-After")) == (429, True)


def test_zero_switches_the_limit_off(agent, settings):
    settings.REQUESTS_PER_MINUTE = 0
    assert ask(agent, 5).status_code == 200
