from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.protocol.models import Tracker
from tests.support.events import COMPACTION, STOP, message, prompt, read, start
from tests.support.mcp import over_http

ROUNDS = "/sessions/s1/rounds"
FINDINGS = [3, 1, 0, 2, 0, 0]


@pytest.fixture
def driven(protocol, agent):
    protocol(rounds={"stop_after_zero": 2})
    agent.send(start(), prompt("Find defects"))


def stop_with(agent, text, **options):
    """The prompts that resume the agent."""
    inject = agent.send(message(text), STOP, **options)["inject"]
    return [each["text"] for each in inject if each["continue"]]


def tally():
    return Tracker.objects.get(session__key="s1").tally[:3]


def test_reports_are_counted_until_two_in_a_row_find_nothing(agent):
    agent.send(start())
    replies = [agent.post(ROUNDS, {"findings": count}) for count in FINDINGS]
    assert [each["round"] for each in replies] == [1, 2, 3, 4, 5, 6]
    assert [each["findings_total"] for each in replies] == [3, 4, 4, 6, 6, 6]
    assert [each["consecutive_zero"] for each in replies] == [0, 0, 1, 0, 1, 2]
    assert [each["done"] for each in replies] == [False] * 5 + [True]
    assert agent.post(ROUNDS, {"findings": 4}) == replies[-1]


def test_the_next_prompt_has_the_round_the_last_findings_and_the_stop_condition(agent):
    agent.send(start())
    said = agent.post(ROUNDS, {"findings": 3, "notes": "a race in `sync`"})["prompt"]
    for part in ("Round 2.", "3 findings", "a race in", "2 rounds in a row", "Continue"):
        assert part in said


def test_the_maximum_ends_rounds_that_keep_finding(protocol, agent):
    protocol(rounds={"max_rounds": 2})
    agent.send(start())
    assert [agent.post(ROUNDS, {"findings": 5})["done"] for _ in range(2)] == [False, True]


def test_a_repeated_round_gets_its_first_reply(agent):
    agent.send(start())
    first = agent.post(ROUNDS, {"findings": 0, "round": 1})
    agent.post(ROUNDS, {"findings": 2, "round": 2})
    assert agent.post(ROUNDS, {"findings": 9, "round": 1}) == first
    assert tally() == (2, 2, 0)


def test_simultaneous_retries_count_once(server, agent):
    agent.send(start())
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(agent.post, [ROUNDS] * 6, [{"findings": 0, "round": 1}] * 6))
    assert replies == [replies[0]] * 6
    assert tally() == (1, 0, 1)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        *(({"findings": bad}, 422) for bad in (None, -1, 1.5, False, "none", 10**30)),
        ({}, 422),
        ({"findings": 0, "round": 0}, 422),
        ({"findings": 0, "round": 3}, 409),
    ],
)
def test_a_bad_report_is_refused_and_not_counted(agent, body, status):
    agent.send(start())
    assert agent.request("POST", ROUNDS, body).status_code == status
    assert agent.post(ROUNDS, {"findings": 1})["round"] == 1


def test_a_first_report_after_a_stop_is_that_turns_round(protocol, agent, api):
    protocol()
    agent.send(start())
    for count in (2, 1):
        agent.send(prompt("Go"), message("Done."), STOP)
        agent.post(ROUNDS, {"findings": count})
    rows = api.get(ROUNDS)["items"]
    assert [(row["round"], row["age"], row["adherence"]) for row in rows] == [(1, 0, 1), (2, 1, 1)]


def test_no_agent_is_resumed_unless_the_project_opts_in(protocol, agent):
    protocol()
    agent.send(start())
    assert stop_with(agent, "findings: 3") == []
    agent.post(ROUNDS, {"findings": 3})
    assert stop_with(agent, "findings: 3") == []


def test_the_stop_hook_resumes_the_agent_with_one_state_until_the_end(driven, agent):
    told = [stop_with(agent, f"findings: {count}") for count in FINDINGS]
    assert [len(each) for each in told] == [1, 1, 1, 1, 1, 0]
    assert ["tidy" in each[0] for each in told[:5]] == [False] * 4 + [True]
    assert "Round 6." in told[4][0]
    assert stop_with(agent, "You are welcome.") == []
    assert tally() == (6, 6, 2)


def test_a_retried_stop_counts_once_and_gets_the_prompt_again(driven, agent):
    batch = [{**message("findings: 0"), "id": "m"}, {**STOP, "id": "s"}]
    assert agent.told(*batch) == agent.told(*batch) != []
    assert tally() == (1, 0, 1)


def test_an_acknowledged_protocol_is_not_sent_again_with_each_round(protocol, agent):
    protocol(rounds={})
    (first,) = agent.send(start(), ack=[])["inject"]
    assert "tidy" not in stop_with(agent, "findings: 1", ack=[first["id"]])[0]


def test_an_unreadable_report_is_asked_for_again_and_is_not_zero(driven, agent):
    stop_with(agent, "findings: 0")
    assert "round 2 could not be read" in stop_with(agent, "All done, I think.")[0]
    assert tally() == (1, 0, 1)
    assert "Round 3." in stop_with(agent, "findings: 4")[0]


def test_an_agent_that_never_reports_is_left_to_a_person(driven, agent, project):
    assert [len(stop_with(agent, "Hm.")) for _ in range(4)] == [1, 1, 0, 0]
    assert "no readable report" in project.alerts.get().text
    assert tally() == (0, 0, 0)


def test_a_round_reported_by_tool_and_in_the_reply_counts_once(server, driven, agent):
    with over_http(server.url, agent.token) as mcp:
        assert "tidy" in mcp.call("protocol_read")
        assert "no such session" in mcp.error("round_report", session="s2", findings=1)
        assert mcp.data("round_report", session="s1", findings=3, round=1)["findings_total"] == 3
    assert "Round 2." in stop_with(agent, "findings: 3")[0]
    assert "Round 3." in stop_with(agent, "findings: 1")[0]
    assert tally() == (2, 4, 0)


def test_a_compaction_brings_the_current_round_with_the_protocol(driven, agent):
    stop_with(agent, "findings: 3")
    (told,) = agent.send(read("a.py"), COMPACTION)["inject"]
    assert "tidy" in told["text"]
    assert "Round 2." in told["text"]
    assert not told["continue"]


def test_a_subagent_is_not_driven(driven, agent):
    agent.send(start(parent="s1"), session="child")
    assert stop_with(agent, "findings: 3", session="child") == []


def test_a_paused_agent_is_counted_but_not_resumed_until_an_operator_says(driven, agent, api):
    api.ok("PATCH", ROUNDS, {"phase": "paused"})
    assert stop_with(agent, "findings: 3") == []
    api.ok("PATCH", ROUNDS, {"phase": "running"})
    (told,) = agent.send(start())["inject"]
    assert told["continue"]
    assert "Round 2." in told["text"]


def test_stopping_takes_back_a_prompt_that_still_waits(driven, agent, api):
    stop_with(agent, "findings: 3", deliver=False)
    assert api.ok("PATCH", ROUNDS, {"phase": "stopped"})["done"]
    assert stop_with(agent, "findings: 3") == []
    assert api.request("PATCH", ROUNDS, {"phase": "running"}).status_code == 409


@pytest.mark.parametrize("text", ["Keep it tidy.", ""])
def test_switching_rounds_off_lets_the_agent_stop(driven, protocol, agent, text):
    stop_with(agent, "findings: 3")
    protocol(text=text)
    assert stop_with(agent, "findings: 3") == []


@pytest.mark.parametrize("prompt_arrives", [True, False])
def test_an_agent_in_a_drivers_run_is_not_driven_by_its_hooks_too(protocol, agent, prompt_arrives):
    protocol(rounds={})
    order = agent.post("/runs", {"identity": "a" * 16, "task": "Find defects"})
    if prompt_arrives:
        assert agent.told(start(), prompt(f"Find defects\n{order['prompt']}")) == []
    assert stop_with(agent, "findings: 3") == []
    assert tally() == (0, 0, 0)


def test_nor_is_one_in_another_projects_run(driven, agent, api_as, other_project):
    order = api_as("agent", other_project).post("/runs", {"identity": "a" * 16, "task": "Audit"})
    agent.send(prompt(order["prompt"]))
    assert stop_with(agent, "findings: 3") == []


@pytest.mark.parametrize("why", [{"pending": True}, {"error": "rate_limit"}])
def test_a_stop_with_the_work_unfinished_ends_no_round(driven, agent, why):
    inject = agent.send(message("FINDINGS: 2"), STOP | why)["inject"]
    assert not any(each["continue"] for each in inject)
    assert not Tracker.objects.get().rounds.exists()
    agent.send(prompt("<task-notification>", by="host"))
    assert stop_with(agent, "The tests have run.")
    assert Tracker.objects.get().rounds.count() == 1
