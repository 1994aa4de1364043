import os
import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memory.facts.repository import Repository, viewpoints_forget
from memory.facts.verification.following import mirror_fetch, repository_follow
from monitor.oversight.settings import project_update
from tests.memory.facts.repos import HTTPX, WITHOUT_HTTPX, served
from tests.support.programs import eventually


class Private(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {b64encode(b'bot:hunter2').decode()}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", "Basic")
        return self.end_headers()


@pytest.fixture
def use_url(repo, project, monkeypatch):
    """Serves the repository on loopback, and gives the project its URL with this password."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    repo.git("update-server-info")
    handler = partial(Private, directory=repo.path / ".git")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def use(password):
            url = f"http://bot:{password}@127.0.0.1:{server.server_port}/"
            changed = project_update(project=project, changes={"repo": url})
            mirror_fetch(changed)
            repository_follow(changed)
            return changed

        yield use
        server.shutdown()


def test_a_private_repository_is_mirrored_without_its_password(use_url, agent, client, viewer):
    project = use_url("hunter2")
    assert agent.post("/facts", HTTPX)["status"] == "VERIFIED"
    assert "hunter2" not in (Repository(project).git.folder / "config").read_text()
    client.force_login(viewer)
    assert b"hunter2" not in client.get(f"/projects/{project.pk}/facts/").content


def test_a_failed_fetch_is_reported_without_the_password_and_refutes_nothing(use_url, api):
    use_url("mistyped")
    error = api.get("/facts/settings")["error"]
    assert ("cannot be fetched" in error, "mistyped" in error) == (True, False)
    assert api.post("/facts", {"text": "We use Celery"})["status"] == "ACTIVE"


def test_a_mirror_that_has_gone_stale_verifies_nothing(use_url, agent):
    project = use_url("hunter2")
    agent.post("/facts", HTTPX)
    os.utime(Repository(project).git.folder / "fetched", (0, 0))
    viewpoints_forget()
    assert served(agent) == {HTTPX["text"]: "ACTIVE"}


def test_the_first_fact_does_not_wait_for_a_worker_to_make_the_mirror(repo, project, agent):
    project_update(project=project, changes={"repo": repo.path.as_uri()})
    assert agent.post("/facts", HTTPX)["status"] == "VERIFIED"


def test_workers_keep_a_mirror_and_its_facts_current(server, repo, project, agent):
    project_update(project=project, changes={"repo": repo.path.as_uri()})
    facts = project.facts.filter(pk=agent.post("/facts", HTTPX)["id"])
    eventually(lambda: facts.filter(status="VERIFIED").exists())
    repo.commit(WITHOUT_HTTPX)
    eventually(lambda: facts.filter(status="REFUTED").exists())
