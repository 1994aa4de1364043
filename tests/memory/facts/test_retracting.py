import pytest

from tests.memory.facts.repos import HTTPX, served

CARTS = "Carts expire after one day in the web shop."


def add(api, text, **more):
    return api.post("/facts", {"text": text, **more})["id"]


def retract(api, fact, reason="It is false"):
    return api.request("POST", f"/facts/{fact}/retract", {"reason": reason})


def test_a_retraction_gives_a_receipt_and_outlasts_the_code(repo, agent):
    fact = agent.post("/facts", HTTPX)["id"]
    receipt = retract(agent, fact).json()
    assert (receipt["reason"], receipt["commit"]) == ("It is false", repo.head)
    assert agent.token[:10] in receipt["who"]
    assert "shop/gateway.py:3" in receipt["evidence"][0]
    commit = repo.commit({"new.py": ""})
    assert served(agent) == served(agent, f"commit={commit}") == served(agent, "commit=abcd") == {}
    assert agent.get(f"/facts/{fact}")["cause"] == "retracted"


def test_a_blank_reason_and_a_second_retraction_are_refused(project, agent):
    fact = add(agent, CARTS)
    assert [retract(agent, fact, why).status_code for why in (" ", "No", "No")] == [400, 200, 409]


@pytest.mark.parametrize("text", [CARTS.upper(), " carts  expire, after one-day in the webshop!"])
def test_writing_a_retracted_fact_again_is_refused_with_the_receipt(project, agent, text):
    retract(agent, add(agent, CARTS))
    response = agent.request("POST", "/facts", {"text": text})
    assert (response.status_code, response.json()["receipt"]["reason"]) == (409, "It is false")


def test_a_close_rewording_is_held_until_an_operator_accepts_it(project, agent, api):
    retract(agent, add(agent, CARTS))
    held = add(agent, "In the web shop, a cart is expired after one day")
    assert served(agent) == {}
    api.post(f"/facts/{held}/review", {"approve": True})
    assert len(served(agent)) == 1


@pytest.mark.parametrize(
    "text", ["Carts expire after seven days in the web shop", "Carts don't expire in the web shop"]
)
def test_the_correction_of_a_retracted_fact_is_not_held(project, agent, text):
    retract(agent, add(agent, CARTS))
    add(agent, text)
    assert list(served(agent)) == [text]


def test_duplicates_merge_but_other_numbers_and_signs_do_not(project, agent):
    texts = ["The limit is 1.5", "the LIMIT is 1.5!", "The limit is 15", "The limit is -15"]
    ids = [add(agent, text) for text in texts]
    assert ids[0] == ids[1]
    assert len(set(ids)) == 3


def test_a_repeat_can_bring_anchors_that_verify_but_none_that_refute(repo, agent):
    def repeat(value):
        anchor = {"kind": "symbol", "value": value, "in": "shop/orders.py"}
        return agent.post("/facts", {"text": "Orders call charge", "anchors": [anchor]})["status"]

    add(agent, "Orders call charge")
    assert [repeat("charge_card"), repeat("charge")] == ["ACTIVE", "VERIFIED"]


def test_a_retraction_spreads_to_dependents_and_a_restore_brings_them_back(project, agent, api):
    first = add(agent, "Alpha")
    second = add(agent, "Beta", depends_on=[first])
    third = add(agent, "Gamma", depends_on=[second])
    assert retract(agent, first).json()["spread_to"] == [second, third]
    assert (
        agent.request("POST", "/facts", {"text": "Delta", "depends_on": [first]}).status_code == 409
    )
    assert served(agent) == {}
    api.post(f"/facts/{first}/restore")
    assert set(served(agent)) == {"Alpha", "Beta", "Gamma"}


def test_a_fact_supersedes_another(project, agent):
    old = add(agent, CARTS)
    new = add(agent, "Carts expire after a week", supersedes=old)
    fact = agent.get(f"/facts/{old}")
    assert (fact["status"], fact["cause"], fact["superseded_by"]) == ("REFUTED", "superseded", new)


def test_past_the_quota_an_agents_retractions_wait_for_an_operator(project, agent, api):
    api.ok("PATCH", "/facts/settings", {"retraction_quota": 2})
    facts = [add(api, text) for text in ("Alpha", "Beta", "Gamma", "Delta", "Omega")]
    assert [retract(agent, fact).status_code for fact in facts[:4]] == [200, 200, 202, 202]
    assert retract(api, facts[4]).status_code == 200
    assert set(served(agent)) == {"Gamma", "Delta"}
    assert project.alerts.count() == 1
    api.post(f"/facts/{facts[2]}/review", {"approve": True})
    api.post(f"/facts/{facts[3]}/review", {"approve": False})
    assert set(served(agent)) == {"Delta"}


def test_superseding_and_spreading_count_against_the_quota(project, agent, api):
    api.ok("PATCH", "/facts/settings", {"retraction_quota": 1})
    root = add(api, "Alpha")
    add(api, "Beta", depends_on=[root])
    assert retract(agent, root).json()["pending"]
    add(agent, "Gamma", supersedes=add(api, "Delta"))
    add(agent, "Sigma", supersedes=add(api, "Omega"))
    assert set(served(agent)) == {"Alpha", "Beta", "Gamma", "Sigma", "Omega"}


def test_an_operator_undoes_one_tokens_changes_and_no_others(project, agent, api, api_as):
    other = api_as("agent")
    retract(agent, add(other, "Alpha"))
    retract(other, add(other, "Beta"))
    add(agent, "Gamma", supersedes=add(other, "Delta"))
    add(agent, "Omega")
    add(other, "Omega")
    undone = api.post("/facts/undo", {"token": agent.token})
    assert (undone["restored"], undone["removed"]) == (2, 1)
    assert set(served(agent)) == {"Alpha", "Delta", "Omega"}
