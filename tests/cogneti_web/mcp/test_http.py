import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.memory.facts.repos import HTTPX, WITHOUT_HTTPX
from tests.support.mcp import over_http, over_stdio
from tests.support.programs import eventually


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_stops_getting_a_fact_after_a_commit_removes_its_anchor(server, repo, agent, mode):
    with over_http(server.url, agent.token, mode) as mcp:
        assert "It is VERIFIED" in mcp.call("facts_add", **HTTPX)
        eventually(lambda: f", VERIFIED] “{HTTPX['text']}”" in mcp.call("facts_load"))
        repo.commit(WITHOUT_HTTPX)
        eventually(lambda: mcp.call("facts_search", query="httpx") == "No facts match.", 30)


def test_a_request_without_a_valid_token_is_refused(server):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert httpx.post(f"{server.url}/mcp", headers=headers, trust_env=False).status_code == 401


def test_a_viewer_reads_but_cannot_write(server, api_as):
    with over_http(server.url, api_as("viewer").token) as mcp:
        assert ("facts_search" in mcp.tools(), "facts_add" in mcp.tools()) == (True, False)
        assert "not viewer" in mcp.error("facts_add", text="Alpha")
        assert "not viewer" in mcp.error("more_tools", name="facts_add", arguments={"text": "A"})
        assert "skills_store" not in mcp.call("more_tools")


def test_a_small_core_is_listed_and_leads_to_the_rest(server, agent):
    with over_http(server.url, agent.token) as mcp:
        core = [each.model_dump(by_alias=True, exclude_none=True) for each in mcp.tools().values()]
        assert len(json.dumps(core)) <= 4000
        assert "\nartifact_store: Keep a large result" in mcp.call("more_tools")
        assert mcp.data("more_tools", name="artifact_store")["input_schema"]["required"] == ["text"]
        stored = mcp.data("more_tools", name="artifact_store", arguments={"text": "A long log"})
        assert "A long log" in mcp.call("artifact_read", handle=stored["handle"])
        assert "`text`" in mcp.error("more_tools", name="artifact_store", arguments={})
    with over_stdio("--url", server.url, "--token", agent.token, "--all-tools") as mcp:
        assert {"facts_add", "artifact_store"} < mcp.tools().keys()


def test_faults_are_worded_and_other_projects_are_out_of_reach(
    server, agent, api_as, other_project
):
    foreign = api_as("agent", other_project).post("/facts", {"text": "Alpha"})["id"]
    with over_http(server.url, agent.token) as mcp:
        assert "no such thing" in mcp.error("facts_retract", id=foreign, reason="No")
        assert "`limit`" in mcp.error("facts_load", limit=10**30)
        assert "no tool" in mcp.error("facts_forget")
        assert "Added" in mcp.call("facts_add", text="A\x00B")


def test_more_calls_at_once_than_connections_are_all_answered(server, agent):
    with over_http(server.url, agent.token) as mcp, ThreadPoolExecutor(24) as pool:
        replies = pool.map(lambda _: mcp.call("facts_load"), range(48))
        assert list(replies) == ["No facts match."] * 48


def test_the_original_tools_take_their_original_arguments(server, repo, agent, api):
    def add(claim, **more):
        data = json.dumps({"claim": claim, **more})
        reply = mcp.call("intel_add_memory_node", section="adrs", data_json=data, status="VERIFIED")
        return re.search(r"\d+", reply)[0]

    with over_http(server.url, agent.token) as mcp, over_http(server.url, api.token) as operator:
        alpha, omega = add("Alpha"), add("Omega")
        add("Beta", depends_on=[alpha])
        assert mcp.call("intel_get_project_memory", limit=2).count(", UNVERIFIED]") == 2
        mcp.call("intel_retract_memory_node", node_id=alpha, reason="Wrong")
        assert "Beta" not in mcp.call("intel_get_project_memory", verify_on_read=False, limit=0)
        assert "Beta" in mcp.call("intel_get_project_memory", include_retracted=True)
        assert "operator" in mcp.error("intel_restore_memory_node", node_id=alpha, reason="Right")
        operator.call("intel_restore_memory_node", node_id=alpha, reason="Right")
        mcp.call("intel_supersede_memory_node", node_id=alpha, reason="Old", new_node_id=omega)
        assert agent.get(f"/facts/{alpha}")["superseded_by"] == int(omega)

        incident = {
            "component": "db",
            "root_cause": "A leak in old/pool.py",
            "fix": "Close it",
            "success": True,
        }
        mcp.call("intel_log_incident", symptom="Connection pool exhausted", **incident)
        assert "A leak" in mcp.call("intel_analyze_incident", error_message="pool is exhausted")
        assert "A leak" not in mcp.call("intel_analyze_incident", error_message="pool party")

        repo.commit({}, "refactor: split pricing from checkout")
        collected = [mcp.call("intel_auto_collect_adrs", max_commits=5) for _ in range(2)]
        assert collected == ["Added 1 decision records.", "Added 0 decision records."]
