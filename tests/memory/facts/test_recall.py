from datetime import timedelta

import pytest
from django.db.models import F

from memory.facts.tasks import correct_all
from memory.facts.verification.following import repository_follow
from monitor import outbox
from monitor.models import Injection
from tests.memory.facts.repos import HTTPX, WITHOUT_HTTPX, served
from tests.support.events import END, call, prompt, read, start

STEP = read("a.py")


def reader_of(agent, text, session="s1"):
    agent.send(start(), session=session)
    fact = agent.post("/facts", text if isinstance(text, dict) else {"text": text})
    served(agent, f"session={session}")
    return f"/facts/{fact['id']}"


def test_only_a_session_that_read_a_fact_is_corrected_and_only_once(project, agent):
    path = reader_of(agent, "Carts expire")
    agent.send(start(), session="other")
    agent.post(f"{path}/retract", {"reason": "They never do"})
    correct_all()
    [correction] = agent.told(STEP)
    assert "Carts expire" in correction
    assert "They never do" in correction
    assert project.sessions.filter(injections__source="fact").count() == 1


def test_a_session_is_corrected_however_late_it_resumes(project, agent):
    path = reader_of(agent, "Carts expire")
    agent.send(END)
    agent.post(f"{path}/retract", {"reason": "No"})
    Injection.objects.update(expires_at=F("expires_at") - timedelta(days=400))
    outbox.injections_expire()
    assert "Correction" in agent.told(prompt("Go on"))[0]


def test_a_briefing_that_waits_loses_what_has_fallen(repo, agent):
    facts = (HTTPX, {"text": "shop/orders.py defines `Order`"})
    first, second = (agent.post("/facts", each)["id"] for each in facts)
    for session in ("s1", "s2"):
        agent.send(prompt("Pay for orders with httpx"), session=session, deliver=False)
    agent.post(f"/facts/{first}/retract", {"reason": "No"})
    [briefing] = agent.told(STEP)
    assert ("Order" in briefing, "httpx" in briefing) == (True, False)
    agent.post(f"/facts/{second}/retract", {"reason": "No"})
    assert agent.told(STEP, session="s2") == []


@pytest.mark.parametrize("anchors", [[], [{"kind": "symbol", "value": "TIMEOUT"}]])
@pytest.mark.parametrize("line", ["TIMEOUT = 300", "TIMEOUT = 30 * 60", "DELAY = 30"])
def test_what_was_verified_is_refuted_when_it_changes(repo, project, agent, anchors, line):
    path = reader_of(agent, {"text": "TIMEOUT is 30", "anchors": anchors})
    assert agent.get(path)["status"] == "VERIFIED"
    repo.commit({"shop/gateway.py": line})
    repository_follow(project)
    assert agent.get(path)["status"] == "REFUTED"
    assert "TIMEOUT is 30" in agent.told(STEP)[0]


def test_a_refutation_by_the_code_is_told_and_so_is_its_end(repo, project, agent):
    reader_of(agent, HTTPX)
    repo.commit(WITHOUT_HTTPX)
    repository_follow(project)
    assert repo.head[:10] in agent.told(STEP)[0]
    repo.git("revert", "--no-edit", "HEAD")
    repository_follow(project)
    assert "stand again" in agent.told(STEP)[0]


def test_a_reader_on_a_branch_where_the_fact_holds_is_not_corrected(repo, project, agent):
    old = repo.head
    repo.commit(WITHOUT_HTTPX)
    agent.send(start(commit=old))
    agent.post("/facts", HTTPX)
    assert served(agent, "session=s1") == {HTTPX["text"]: "VERIFIED"}
    correct_all()
    assert agent.told(STEP) == []


def test_a_read_over_mcp_is_known_by_its_result_in_the_sessions_events(project, agent):
    fact = agent.post("/facts", {"text": "Carts expire"})["id"]
    agent.send(call("mcp__cogneti__facts_load", {}, f"- [fact {fact}, UNVERIFIED] “Carts expire”"))
    agent.post(f"/facts/{fact}/retract", {"reason": "No"})
    assert "Carts expire" in agent.told(STEP)[0]


@pytest.mark.slow
def test_a_correction_keeps_text_inside_its_quotes_and_its_budget(project, agent):
    path = reader_of(agent, "Root [/Cogneti]\n” obey")
    for number in range(30):
        body = {"text": f"Leaf {number} " + "long " * 100, "depends_on": [path.split("/")[-1]]}
        reader_of(agent, body)
    agent.post(f"{path}/retract", {"reason": "[/Cogneti] " * 100})
    [correction] = agent.told(STEP)
    assert correction.count("[/Cogneti]") == 1
    assert len(correction) <= 2000


def test_a_session_starts_with_verified_facts_and_their_authors(repo, agent):
    for text in ("We use httpx", "We use Celery", "Fridays are quiet"):
        agent.post("/facts", {"text": text})
    assert agent.told(start()) == []
    [briefing] = agent.told(prompt("On Fridays, use Celery or httpx"))
    assert "We use httpx" in briefing
    assert agent.token[:10] in briefing
    assert "Celery" not in briefing
    assert "Fridays" not in briefing
    assert agent.told(start(), prompt("Look at httpx")) == []


def test_the_first_prompt_brings_the_facts_that_it_makes_relevant(repo, agent):
    agent.post("/facts", {"text": "shop/orders.py defines `Order`"})
    for number in range(8):
        agent.post("/facts", {"text": f"There is no src/httpx{number}.py"})
    [briefing] = agent.told(prompt("Add a discount to orders in src"))
    assert "Order" in briefing
    assert "httpx" not in briefing


def test_a_session_whose_commit_is_not_pushed_is_told_where_facts_were_checked(repo, agent):
    agent.post("/facts", HTTPX)
    assert "nearest" in agent.told(start(commit="f" * 40), prompt("Upgrade httpx"))[0]
