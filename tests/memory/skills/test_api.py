from concurrent.futures import ThreadPoolExecutor

import pytest

from memory.skills import presence
from memory.skills.models import Skill
from tests.memory.skills.examples import ADD, PARENTHESES, REWORDED, WRONG_ADD, require_sandbox
from tests.support.events import shell, start
from tests.support.mcp import over_http
from tests.support.programs import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _sandbox():
    require_sandbox()


def test_the_worker_validates_and_the_cache_answers(server, agent):
    agent.send(start(model="large"))
    assert agent.post("/skills", PARENTHESES._asdict() | {"session": "s1"})["valid"]
    assert Skill.objects.filter(session__key="s1", model="large").exists()
    tests = PARENTHESES.tests.replace("is_valid", "balanced")
    answer = agent.post("/skills/lookup", {"task": REWORDED, "tests": tests})
    assert (answer["match"], answer["verified"], answer["avoid"]) == ("similar", True, [])
    assert agent.get("/skills/stats")["calls_saved"] == 1


def test_a_failure_names_its_cause_and_comes_back_to_avoid(server, agent):
    reply = agent.post("/skills", ADD._asdict() | {"solution": WRONG_ADD})
    assert (reply["valid"], reply["cause"]) == (False, "test_failed")
    answer = agent.post("/skills/lookup", {"task": ADD.task})
    assert (answer["match"], answer["solution"], answer["verified"]) == ("none", None, False)
    assert answer["avoid"] == agent.get("/skills/failures")["items"]
    assert answer["avoid"][0]["error"] == reply["error"]


def test_the_same_skill_from_many_agents_at_once_is_stored_once(server, agent):
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda _: agent.post("/skills", ADD._asdict()), range(20)))
    assert {reply["id"] for reply in replies} == {Skill.objects.get().pk}


def test_with_no_worker_it_refuses_but_still_serves_what_it_remembers(server, agent):
    agent.post("/skills", ADD._asdict())
    supervisor = server.service("sandbox").parent()
    supervisor.suspend()
    try:
        server.service("sandbox").kill()
        eventually(lambda: not presence.has_worker())
        refusal = agent.request("POST", "/skills", PARENTHESES._asdict())
        known = agent.post("/skills/lookup", {"task": ADD.task, "tests": ADD.tests})
        unknown = agent.post("/skills/lookup", {"task": ADD.task, "tests": "assert add(1, 1) == 2"})
    finally:
        supervisor.resume()
    assert (refusal.status_code, "No sandbox worker" in refusal.text) == (503, True)
    assert (known["match"], unknown["match"]) == ("exact", "none")
    eventually(presence.has_worker)
    assert agent.post("/skills", PARENTHESES._asdict())["valid"]


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"task": " \n"}, 400, "task"),
        ({"tests": None}, 422, "tests"),
        ({"solution": 7}, 422, "solution"),
        ({"solution": "#" * 200_001}, 400, "200,000"),
        ({"fragments": 10**30}, 422, "fragments"),
        ({"solution": "\x00\ud800", "task": "\x00\ud800", "session": "\x00"}, 200, "syntax_error"),
        ({"solution": "-" * 100_000 + "1"}, 200, "syntax_error"),
        ({"tests": "assert ("}, 200, "broken_tests"),
    ],
)
def test_bad_input_gets_a_clear_answer(agent, change, status, named):
    response = agent.request("POST", "/skills", ADD._asdict() | change)
    assert (response.status_code, named in response.content.decode()) == (status, True)


def test_an_agent_does_all_of_it_over_mcp(server, agent):
    failing = shell("make", "Error: no rule for the target", ok=False)
    agent.send(failing, shell("./configure"), shell("make"))
    with over_http(server.url, agent.token) as mcp:
        skill = mcp.data("skills_store", **ADD._asdict(), path=["Read the docs"])["id"]
        assert not mcp.data("skills_store", **ADD._asdict() | {"solution": WRONG_ADD})["valid"]
        answer = mcp.data("skills_lookup", task=ADD.task, tests=ADD.tests)
        assert answer["solution"] == ADD.solution
        assert answer["avoid"] == mcp.data("skills_failures")["items"] != []
        listed = mcp.data("skills_list")
        assert (listed["items"][0]["path"], listed["stats"]["hit_rate"]) == (["Read the docs"], 1)

        mcp.call("skills_retire", skill_id=skill, reason="Replaced")
        assert mcp.data("skills_lookup", task=ADD.task)["match"] == "none"
        assert "no such thing" in mcp.error("skills_retire", skill_id=10**30, reason="")

        [cluster] = eventually(lambda: mcp.data("failure_clusters", query="no rule")["items"])
        assert cluster["remedies"][0]["calls"] == ["bash ./configure"]

        handle = mcp.data("artifact_store", text="one\ntwo\nthree")["handle"]
        assert mcp.data("artifact_read", handle=handle, start=2, end=2)["text"] == "two\n"
        assert (
            mcp.data("artifact_search", handle=handle, pattern="three")["matches"][0]["line"] == 3
        )
