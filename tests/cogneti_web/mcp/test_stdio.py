from monitor.hosts.connections import Connections, Target
from tests.memory.facts.repos import HTTPX, SHOP, WITHOUT_HTTPX, Repo
from tests.support.mcp import over_stdio
from tests.support.programs import eventually
from tests.support.server import cogneti, free_port

REQUESTS = "shop/gateway.py imports requests"


def verified(mcp):
    listing = mcp.call("facts_load")
    return "UNVERIFIED" not in listing and [t for t in (HTTPX["text"], REQUESTS) if t in listing]


def test_readers_in_diverging_worktrees_each_get_their_own_verdict(server, repo, agent, tmp_path):
    old, new = repo.worktree("old"), repo.worktree("new")
    old.commit({"old.py": ""})
    new.commit(WITHOUT_HTTPX)
    home = tmp_path / "laptop"
    home.mkdir()
    Connections(home).add("opencode", {str(repo.path): Target(url=server.url, token=agent.token)})
    env = {"COGNETI_HOME": str(home)}
    with (
        over_stdio(cwd=old.path, env=env) as first,
        over_stdio("--dir", new.path, env=env) as second,
    ):
        first.call("facts_add", **HTTPX)
        second.call("facts_add", text=REQUESTS)
        assert eventually(lambda: verified(first)) == [HTTPX["text"]]
        assert eventually(lambda: verified(second)) == [REQUESTS]
    assert not (home / "postgres").exists()


def test_an_unpushed_commit_is_judged_at_the_last_one_pushed(server, repo, agent, tmp_path):
    agent.post("/facts", HTTPX)
    repo.git("clone", "-q", ".", tmp_path / "laptop")
    Repo(tmp_path / "laptop").commit({"new.py": ""})
    repo.commit(WITHOUT_HTTPX)
    with over_stdio("--token", agent.token, cwd=tmp_path / "laptop") as mcp:
        assert eventually(lambda: verified(mcp)) == [HTTPX["text"]]


def test_a_folder_of_another_repository_reads_the_projects_branch(server, repo, agent, tmp_path):
    agent.post("/facts", HTTPX)
    elsewhere = Repo.create(tmp_path / "elsewhere", {"other.py": ""})
    with over_stdio("--token", agent.token, cwd=elsewhere.path) as mcp:
        assert eventually(lambda: verified(mcp)) == [HTTPX["text"]]


def test_it_works_with_no_server_running(fresh_home, tmp_path):
    repo = Repo.create(tmp_path / "shop", SHOP)
    cogneti("project", "create", "shop", "--repo", repo.path, env=fresh_home)
    with over_stdio("--project", "shop", cwd=repo.path, env=fresh_home) as mcp:
        assert "It is VERIFIED" in mcp.call("facts_add", **HTTPX)
        repo.commit(WITHOUT_HTTPX)
        eventually(lambda: mcp.call("facts_load") == "No facts match.")


def test_a_folder_that_is_not_connected_gets_no_tools(tmp_path):
    Connections(tmp_path).add("opencode", {str(tmp_path / "shop"): Target(url="", token="x")})
    with over_stdio(cwd=tmp_path, env={"COGNETI_HOME": str(tmp_path)}) as mcp:
        assert mcp.tools() == {}
        assert "connected to no project" in mcp.error("facts_add", text="We use httpx")
    assert not (tmp_path / "postgres").exists()


def test_a_server_that_is_down_gives_a_worded_error():
    with over_stdio("--url", f"http://127.0.0.1:{free_port()}", "--token", "x") as mcp:
        assert "does not answer" in mcp.error("facts_load")
