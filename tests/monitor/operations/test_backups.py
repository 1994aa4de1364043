import json
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import psycopg
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from psycopg.conninfo import make_conninfo

from cogneti_web.stack import home
from cogneti_web.stack.supervisor import sole_instance
from monitor.accounts.access import first_admin, user_create
from monitor.accounts.projects import project_create
from monitor.evidence.trial_pages import trial_store
from monitor.lib.errors import CognetiError
from monitor.models import Event, Project, Session, User
from monitor.operations.backups import layout
from monitor.operations.backups.archive import MANIFEST, Backup
from monitor.operations.backups.restoring import backup_restore
from monitor.operations.backups.saving import backup_create
from tests.monitor.operations import store
from tests.support.events import edit, healthy, shell
from tests.support.server import cogneti

pytestmark = pytest.mark.django_db(transaction=True)
AFTER_RESTORING = """
import json, sys
from cogneti_web.stack.schema import ready
with ready():
    from django.test.utils import setup_test_environment
    from monitor.models import Session, User
    from tests.monitor.operations import store
    from tests.support.api import Api
    setup_test_environment()
    api = Api.__new__(Api)
    api.url, api.headers = None, json.load(sys.stdin)
    found = {"exports": store.exports(api)}
    found["signs in"] = User.objects.get(username="ada").check_password("correct horse")
    api.send({"type": "stop"}, session="new")
    print(json.dumps(found | {"next id": Session.objects.get(key="new").pk}))
"""


@pytest.fixture(autouse=True)
def own_database(transactional_db, monkeypatch):
    """Restoring drops tables, so it keeps away from the server that other tests share."""

    def connect_to(name):
        connection.close()
        connection.close_pool()
        connection.settings_dict["NAME"] = name

    shared = connection.settings_dict["NAME"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM pg_database WHERE datname = 'backups'")
        if is_new := not cursor.rowcount:
            cursor.execute("CREATE DATABASE backups")
    monkeypatch.setenv("DATABASE_URL", make_conninfo(settings.DSN, dbname="backups"))
    connect_to("backups")
    try:
        call_command("migrate" if is_new else "flush", interactive=False, verbosity=0)
        yield
    finally:
        connect_to(shared)


@pytest.fixture
def saved(tmp_path, project, agent):
    agent.send(*healthy(3))
    backup_create(path=tmp_path / "saved.zip", folder=home.folder())
    return tmp_path / "saved.zip"


def empty_the_store():
    call_command("flush", interactive=False)


def restore(path, folder=None):
    with path.open("rb") as file:
        backup_restore(backup=Backup(file), folder=folder or path.with_name("restored"))


def rewritten(path, members=(), **changes):
    with ZipFile(path) as source:
        content = {name: source.read(name) for name in source.namelist()} | dict(members)
    content[MANIFEST] = json.dumps(json.loads(content[MANIFEST]) | changes)
    with ZipFile(path, "w", ZIP_DEFLATED) as target:
        for name, data in content.items():
            target.writestr(name, data)
    return path


def test_a_backup_restores_into_an_empty_data_folder_with_identical_exports(
    project, api, fresh_home, tmp_path
):
    store.fill(project, api)
    user_create(username="ada", role="admin", password="correct horse")
    deleted = project.sessions.create(key="deleted")
    last_id = deleted.pk
    deleted.delete()
    path, fresh_home["DATABASE_URL"] = tmp_path / "all.zip", ""

    cogneti("backup", path)
    cogneti("restore", path, env=fresh_home)

    script = subprocess.run(
        [sys.executable, "-c", AFTER_RESTORING],
        input=json.dumps(api.headers),
        env=os.environ | fresh_home,
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=False,
    )
    assert script.returncode == 0, script.stderr
    expected = {"exports": store.exports(api), "signs in": True, "next id": last_id + 1}
    assert json.loads(script.stdout) == expected
    assert len(expected["exports"]["trajectories"]) == 2
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert Path(fresh_home["COGNETI_HOME"], "secret-key").read_text() == home.secret_key()


def test_a_backup_taken_while_events_arrive_is_of_one_instant(project, agent, tmp_path):
    done = threading.Event()

    def keep_sending():
        while not done.is_set():
            agent.send(*healthy(1), session=f"s{Session.objects.count()}")
        connection.close()

    agent.send(*healthy(1), session="first")
    sender = threading.Thread(target=keep_sending)
    sender.start()
    tables = backup_create(path=tmp_path / "live.zip", folder=tmp_path).tables
    done.set()
    sender.join()

    assert tables["monitor_event"].rows == tables["monitor_session"].rows < Session.objects.count()


def test_an_earlier_releases_backup_replaces_a_first_start_and_migrates(project, agent, tmp_path):
    commit = shell("git commit -am Round", "[tax 1a2b3c4] Round")
    opened = shell("gh pr create", "https://example.com/acme/shop/pull/4")
    agent.send(*healthy(3), edit("tax.py", "a", "b"), commit, opened)
    agent.post("/lens/entries", {"kind": "override", "text": "Round once."})
    trial_store(key="a", project=project, model="scripted", runs=1, forks=[])
    (tmp_path / "old/spool/a").mkdir(parents=True)
    for name in ("connections.json", "spool/a/1.json", "up.lock"):
        (tmp_path / "old" / name).write_text("{}")
    before, latest = store.rows(), layout.applied()
    work = ("monitor_filechange", "monitor_commit", "monitor_pullrequest")
    assert all(before[table] for table in (*work, "proposals_proposal", "evidence_trial"))
    try:
        call_command("migrate", "axes", "0006", verbosity=0)
        backup_create(path=tmp_path / "old.zip", folder=tmp_path / "old")
        call_command("migrate", verbosity=0)
        empty_the_store()
        project_create(name="default")
        first_admin()

        restore(tmp_path / "old.zip", tmp_path / "new")
        assert set(layout.applied()) < set(latest)
    finally:
        call_command("migrate", verbosity=0)

    assert store.rows() == before
    restored = {path.name for path in (tmp_path / "new").rglob("*") if path.is_file()}
    assert restored == {"connections.json", "1.json"}


def test_an_injection_after_a_restore_has_an_id_that_no_adapter_has_seen(agent, api, tmp_path):
    agent.send(*healthy(1))
    api.post("/sessions/s1/messages", {"text": "Before the backup."})
    backup_create(path=tmp_path / "saved.zip", folder=tmp_path)
    lost = api.post("/sessions/s1/messages", {"text": "After it."})
    empty_the_store()
    restore(tmp_path / "saved.zip")
    assert api.post("/sessions/s1/messages", {"text": "After restoring."})["id"] > lost["id"]


def test_restoring_overwrites_no_data(saved, tmp_path):
    with pytest.raises(CognetiError, match="already holds data"):
        restore(saved)
    assert Event.objects.count() == 3

    empty_the_store()
    user_create(username="admin", role="admin", password="correct horse")
    with pytest.raises(CognetiError, match="already holds data"):
        restore(saved)

    User.objects.all().delete()
    (tmp_path / "wiring.json").write_text("{}")
    rewritten(saved, {"files/wiring.json": "{ }"}, files=["wiring.json"])
    with pytest.raises(CognetiError, match=r"wiring\.json would be overwritten"):
        restore(saved, tmp_path)


def test_restoring_refuses_to_run_under_a_server(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("COGNETI_HOME", str(tmp_path / "other"))
    with sole_instance():
        assert "already running" in cogneti("restore", saved, check=False).stderr
    # This test's own connection stands for a server on another machine.
    assert "is in use" in cogneti("restore", saved, check=False).stderr


def test_a_file_that_cannot_be_restored_is_named_and_changes_nothing(saved):
    whole, migrations = saved.read_bytes(), layout.applied()
    empty_the_store()
    project_create(name="default")
    faults = [
        (lambda: saved.write_bytes(whole[:-30]), "not a whole Cogneti backup"),
        (lambda: saved.write_bytes(b"PGDMP" * 99), "not a whole Cogneti backup"),
        (lambda: ZipFile(saved, "w").close(), f"it has no {MANIFEST}"),
        (lambda: rewritten(saved, format=2, tables=7), "newer Cogneti"),
        (lambda: rewritten(saved, migrations=[*migrations, ("monitor", "0999")]), "newer Cogneti"),
        (lambda: rewritten(saved, tables={}), "does not have the tables"),
        (lambda: rewritten(saved, {"tables/monitor_event": ""}), "does not have its 3 rows"),
        (lambda: rewritten(saved, files=["hooks/../../x"]), "no file of the data folder"),
        (lambda: rewritten(saved, {"tables/monitor_event": "x\n" * 3}), "Postgres refuses"),
    ]
    for damage, cause in faults:
        saved.write_bytes(whole)
        damage()
        with pytest.raises(CognetiError, match=cause):
            restore(saved)
    assert [project.name for project in Project.objects.all()] == ["default"]
    assert not saved.with_name("restored").exists()


def test_a_backup_that_fails_leaves_the_earlier_one_and_no_draft(saved, tmp_path):
    earlier = saved.read_bytes()
    with psycopg.connect(settings.DSN, autocommit=True) as admin:
        admin.execute("CREATE DATABASE unused")
        try:
            env = {"DATABASE_URL": make_conninfo(settings.DSN, dbname="unused")}
            failed = cogneti("backup", saved, env=env, check=False)
        finally:
            admin.execute("DROP DATABASE unused WITH (FORCE)")

    assert failed.returncode == 1
    assert failed.stderr.startswith("cogneti: there is nothing to back up")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == {saved: earlier}
