import shutil
from urllib.parse import quote

import pytest

from memory.facts.models import Checkout, Fact
from memory.facts.repository import data_folder, viewpoints_forget
from memory.facts.repository.index import outlines_prune
from memory.facts.verification.following import repository_follow
from tests.memory.facts.repos import HTTPX, SHOP, WITHOUT_HTTPX, served
from tests.support.events import start

TEXT = HTTPX["text"]


def test_a_verified_fact_shows_its_file_line_and_commit(repo, agent):
    fact = agent.post("/facts", HTTPX)
    [evidence] = fact["evidence"]
    assert (fact["status"], fact["anchors"]) == ("VERIFIED", HTTPX["anchors"])
    assert (evidence["file"], evidence["line"], evidence["commit"]) == (
        "shop/gateway.py",
        3,
        repo.head,
    )


def test_anchors_taken_from_prose_are_returned_and_can_be_replaced(repo, agent, api):
    fact = agent.post("/facts", {"text": "shop/orders.py imports httpx"})
    assert (
        fact["anchors"][0].items()
        >= {"kind": "import", "value": "httpx", "in": "shop/orders.py"}.items()
    )
    anchors = [{"kind": "file", "value": "shop/orders.py"}]
    changed = api.ok("PUT", f"/facts/{fact['id']}/anchors", {"anchors": anchors})
    assert (fact["status"], changed["status"]) == ("REFUTED", "ACTIVE")


def test_a_fact_leaves_with_its_code_and_comes_back_with_it(repo, agent):
    path = f"/facts/{agent.post('/facts', HTTPX)['id']}"
    repo.commit(WITHOUT_HTTPX)
    assert served(agent) == {}
    assert agent.get(path)["cause"] == "code"
    repo.commit(SHOP)
    assert served(agent) == {TEXT: "VERIFIED"}
    actions = [change["action"] for change in agent.get(path)["history"]]
    assert actions == ["added", "verified", "refuted", "verified"]


def test_only_committed_code_counts(repo, agent):
    (repo.path / "shop/gateway.py").write_text("")
    assert agent.post("/facts", HTTPX)["status"] == "VERIFIED"


def test_out_of_time_a_read_verifies_nothing_until_a_worker_has(repo, agent, project, settings):
    agent.post("/facts", HTTPX)
    agent.post("/facts", {"text": "shop/orders.py defines `Order`"})
    repo.commit(WITHOUT_HTTPX)
    settings.FACTS_CHECKING_SECONDS = 0
    assert set(served(agent).values()) == {"ACTIVE"}
    repository_follow(project)
    assert served(agent) == {"shop/orders.py defines `Order`": "VERIFIED"}


def test_a_worker_judges_a_branch_before_its_reader_asks(repo, agent, project, settings):
    agent.post("/facts", HTTPX)
    commit = repo.worktree("topic").commit(WITHOUT_HTTPX)
    repository_follow(project)
    assert list(Checkout.objects.values_list("commit", "verdicts__status")) == [(commit, "REFUTED")]
    assert served(agent, f"commit={commit}") == {}
    assert served(agent) == {TEXT: "VERIFIED"}


def test_a_new_commit_parses_only_the_files_that_changed(repo, agent, project):
    agent.post("/facts", HTTPX)
    repository_follow(project)
    before = {path: path.stat().st_mtime_ns for path in data_folder("outlines").glob("*/*")}
    repo.commit({"shop/orders.py": f"# {repo.path}\n"})
    repository_follow(project)
    outlines_prune(data_folder("outlines"))
    after = {path: path.stat().st_mtime_ns for path in data_folder("outlines").glob("*/*")}
    assert len(after.items() - before.items()) == 1


def test_a_session_reads_at_the_tip_of_its_own_branch(repo, agent):
    agent.post("/facts", HTTPX)
    topic = repo.worktree("topic")
    agent.send(start(branch="topic", commit=topic.head))
    topic.commit(WITHOUT_HTTPX)
    assert served(agent, "session=s1") == {}


@pytest.mark.slow
@pytest.mark.parametrize("commit", ["f" * 40, "--output=x", "HEAD:README.md", "a%00b", "a%0Amain"])
def test_a_commit_that_cannot_be_seen_gets_the_branchs_verdicts(repo, agent, commit):
    agent.post("/facts", HTTPX)
    agent.post("/facts", {"text": "We use Celery"})
    assert served(agent, f"commit={commit}") == {TEXT: "VERIFIED"}


def test_an_unreadable_repository_refutes_nothing_and_verifies_nothing(repo, agent, api, project):
    fact = agent.post("/facts", HTTPX)
    shutil.rmtree(repo.path)
    viewpoints_forget()
    repository_follow(project)
    assert served(agent) == {TEXT: "ACTIVE"}
    assert agent.get(f"/facts/{fact['id']}")["status"] == "ACTIVE"
    assert agent.post("/facts", {"text": "We use Celery"})["status"] == "ACTIVE"
    assert "cannot be read" in api.get("/facts/settings")["error"]


def test_a_facts_status_follows_the_chosen_branch(repo, agent, api):
    agent.post("/facts", HTTPX)
    repo.worktree("release").commit(WITHOUT_HTTPX)
    api.ok("PATCH", "/facts/settings", {"branch": "release"})
    assert served(agent) == {}


def test_a_page_is_filled_past_the_facts_that_it_finds_refuted(repo, agent):
    agent.post("/facts", {"text": "We use httpx"})
    agent.post("/facts", HTTPX)
    repo.commit(WITHOUT_HTTPX)
    assert served(agent, "limit=1") == {"We use httpx": "VERIFIED"}


def test_a_warm_read_takes_a_fixed_number_of_queries(repo, agent, django_assert_num_queries):
    for number in range(5):
        agent.post("/facts", {"text": f"There is no src/call{number}.py"})
    with django_assert_num_queries(3, exact=False):
        assert list(served(agent).values()) == ["VERIFIED"] * 5


def test_a_worker_makes_no_query_for_each_fact(repo, project, django_assert_max_num_queries):
    Fact.objects.bulk_create(Fact(project=project, key=str(number)) for number in range(100))
    with django_assert_max_num_queries(60):
        repository_follow(project)
    assert project.facts.filter(commit=repo.head).count() == 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("КЭШ", "Кэш живёт час"),
        ("缓存", "我们的缓存很小"),
        ("retry", "maxRetries is high"),
        ("how high is it", "maxRetries is high"),
    ],
)
def test_search_works_in_any_script(project, agent, query, found):
    for text in ("Кэш живёт час", "我们的缓存很小", "maxRetries is high"):
        agent.post("/facts", {"text": text})
    assert list(served(agent, f"q={quote(query)}")) == [found]
