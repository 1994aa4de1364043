import shutil

import pytest
from django.utils import timezone

from monitor.hosts.runtime.spool import Spool
from monitor.models import Token
from tests.support.server import cogneti


@pytest.fixture
def diagnosis(run):
    def diagnose():
        done = run("doctor", check=False)
        assert done.returncode == 1
        return done.stdout

    return diagnose


def test_it_checks_the_server_the_database_and_the_worker(server):
    lines = cogneti("doctor").stdout.splitlines()
    subjects = [line.partition(":")[0] for line in lines[:3]]
    assert subjects == ["ok    Server", "ok    Database", "ok    Worker and beat"]


def test_it_sends_what_waited(run, connect, agent, project, data_home):
    connect("gemini-cli")
    Spool(str(data_home), agent.token).add([{"session": "s1", "type": "stop"}])
    assert "reports to shop" in run("doctor").stdout
    assert project.sessions.get().key == "s1"


def test_it_tells_how_to_mend_each_host(connect, diagnosis, repository, user_home, tmp_path):
    (tmp_path / "gone").mkdir()
    connect("opencode", "--dir", tmp_path / "gone")
    connect("gemini-cli")
    connect("claude-code", "--user")
    shutil.rmtree(tmp_path / "gone")
    (repository / ".gemini/settings.json").write_text("{}")
    settings = user_home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("{", '{"disableAllHooks": true,', 1))

    report = diagnosis()
    assert f"Run `cogneti disconnect opencode --dir {tmp_path}/gone`" in report
    assert "settings.json has lost Cogneti's part. Run `cogneti connect gemini-cli" in report
    assert "Remove `disableAllHooks`" in report


def test_it_finds_copilots_hooks_turned_off(connect, diagnosis, user_home):
    connect("copilot", "--user")
    (user_home / ".copilot/settings.json").write_text('{"disableAllHooks": true}')
    assert ".copilot/settings.json turns all hooks off" in diagnosis()


def test_it_finds_a_revoked_token(connect, diagnosis):
    connect("python")
    Token.objects.update(revoked_at=timezone.now())
    assert "revoked. Run `cogneti connect` again with a new --token" in diagnosis()


def test_it_finds_a_cogneti_that_is_down(run, nowhere, diagnosis):
    run("connect", "python", *nowhere)
    assert f"{nowhere[1]} does not answer" in diagnosis()


def test_it_names_the_variable_that_gave_a_dead_address(nowhere):
    done = cogneti("doctor", env={"COGNETI_URL": nowhere[1]}, check=False)
    assert "check COGNETI_URL" in done.stdout


def test_it_counts_what_a_full_spool_lost_and_so_does_the_session(
    connect, diagnosis, agent, viewer, visit, project, data_home, monkeypatch
):
    connect("gemini-cli")
    monkeypatch.setattr("monitor.hosts.runtime.spool.MAX_FILES", 1)
    for _ in range(3):
        Spool(str(data_home), agent.token).add([{"session": "s1", "type": "stop"}])
    assert "a full spool or a refusal: 2." in diagnosis()
    page = visit(viewer, project.sessions.get().get_absolute_url())
    assert "lost 2 events" in page.locator("#lost").inner_text()
