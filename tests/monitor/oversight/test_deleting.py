import threading
import tracemalloc
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory.changelog import Author
from memory.facts.repository import data_folder
from memory.lens.history import change_record, entry_locked
from memory.lens.models import EntryAction
from memory.lens.proposals import proposals_consolidate
from memory.skills.attempts import Attempt
from memory.skills.clusters.recording import attempt_error_record, sessions_scan
from monitor.accounts.access import user_create
from monitor.hosts.connections import Connections, Target
from monitor.hosts.runtime.notes import Notes
from monitor.hosts.runtime.spool import Spool
from monitor.ingest.activity import sessions_mark_silent
from monitor.models import AuditEntry, Event, Injection, Project, Session
from monitor.oversight.deleting import session_delete
from monitor.oversight.settings import project_update
from tests.monitor.operations import store
from tests.monitor.otlp import spans
from tests.support import events as ev
from tests.support.programs import eventually
from tests.support.server import cogneti

MARK = "zanzibar"
KEY = f"{MARK}-1"


@pytest.fixture
def folder(settings, tmp_path):
    settings.DATA_FOLDER = tmp_path
    return tmp_path


def holders(folder):
    """The tables and files that have the mark."""
    tables = {name for name, rows in store.rows().items() if MARK in "".join(rows).lower()}
    files = (path for path in folder.rglob("*") if path.is_file())
    return tables | {path.parts[-3] for path in files if MARK in path.read_text()}


def spread_the_mark(project, api, folder):
    """One family of sessions says it in every way there is, beside sessions that do not."""
    project_update(project=project, changes={"mode": "review"})
    api.ok("PUT", "/protocol", {"text": "Work.", "rounds": {"stop_after_zero": 2}})
    api.post("/lens/entries", {"kind": "override", "text": "Run the tests.", "session": KEY})
    api.post("/facts", {"text": "Prices are kept in cents.", "session": KEY})
    api.send(ev.start(), *ev.healthy(1), session="bystander")
    api.send(ev.start(title=MARK, model=MARK), ev.usage(9), ev.prompt("Go."), session=KEY)
    api.get(f"/facts?session={KEY}")
    for key in (KEY, "second", "third"):
        said = f"Wrong. Always use tabs in every Makefile{f' of {MARK}' * (key == KEY)}."
        api.send(ev.prompt("Go."), ev.prompt(said), session=key)
    proposals_consolidate(project=project)
    fix = [ev.FAILING, ev.shell(f"npm install {MARK}"), ev.FAILING | {"ok": True, "output": "Done"}]
    failing = ev.shell(f"make {MARK}", f"Error: no {MARK}", ok=False)
    api.send(*fix, ev.message(f"I decided to use {MARK}."), *[failing] * 3, session=KEY)
    sessions_scan(project.sessions.all(), seconds=60)
    [reflection] = api.get(f"/sessions/{KEY}/reflections")["items"]
    api.post(f"/reflections/{reflection['id']}/approve", {"text": f"Leave {MARK}."})
    api.post(f"/sessions/{KEY}/messages", {"text": MARK})
    api.post(f"/sessions/{KEY}/rounds", {"findings": 1})
    api.ok("PATCH", f"/sessions/{KEY}/rounds", {"phase": "paused"})
    api.post("/artifacts", {"text": MARK, "session": KEY})
    api.post("/skills/lookup", {"task": MARK, "session": KEY})
    api.send(*ev.LOOP, session="bystander")
    api.send(ev.start(parent=KEY), ev.prompt(MARK), session="child")
    api.send(ev.start(parent="child"), session=f"grandchild {MARK}")
    spans.post(api, spans.request_of(spans.tool(1, 0, 0, MARK, {"gen_ai.conversation.id": KEY})))
    project.sessions.update(last_event_at=timezone.now() - timedelta(hours=1))
    project.sessions.exclude(key__in=["bystander", f"grandchild {MARK}"]).update(activity="idle")
    sessions_mark_silent()
    Connections(folder).add("codex", {"/repo": Target("", api.token)})
    Spool(str(folder), api.token).add([{"session": KEY}, {"session": "bystander"}])
    with Notes(str(folder), "codex", KEY) as notes:
        notes.open_calls, notes.offset = {"call": MARK}, 7


@pytest.mark.slow
def test_a_deleted_session_leaves_none_of_its_words_and_harms_no_other(
    project, api, api_as, other_project, folder, django_capture_on_commit_callbacks
):
    spread_the_mark(project, api, folder)
    number = project.sessions.get(key=KEY).pk
    assert holders(folder) >= {
        *("monitor_auditentry", "monitor_alert", "otlp_trace", "facts_exposure", "facts_fact"),
        *("lens_change", "lens_entry", "proposals_proposal", "skills_artifact", "skills_trace"),
        *("spool", "hooks"),
    }
    assert Injection.objects.filter(session__key="bystander", text__contains=MARK).exists()
    api_as("agent", other_project).send(ev.start(parent="child"), session="child")

    with django_capture_on_commit_callbacks(execute=True):
        assert api.request("DELETE", f"/sessions/{KEY}").status_code == 204

    assert holders(folder) == set()
    assert sorted(each.key for each in Session.objects.all()) == [
        "bystander",
        "child",
        "second",
        "third",
    ]
    assert project.facts.count() == len(api.get("/lens/entries")["items"]) == 1
    assert list(Spool(str(folder), api.token).batches()) == [[{"session": "bystander"}]]
    assert AuditEntry.objects.filter(action="deleted", subject=f"session {number}").exists()
    connection.check_constraints()


@pytest.mark.slow
def test_a_deleted_project_leaves_only_a_line_in_the_audit_log(
    project, other_project, api_as, folder
):
    api_as("agent", other_project).send(*ev.LOOP)
    AuditEntry.objects.filter(project=project).delete()
    before, api = store.rows(), api_as("operator")
    store.fill(project, api)
    spread_the_mark(project, api, folder)
    mirror = data_folder("mirrors") / f"{project.pk}-abc"
    mirror.mkdir(parents=True)

    assert api.request("DELETE", "/project?name=payroll").status_code == 400
    assert api.request("DELETE", "/project?name=shop").status_code == 204

    assert holders(folder) == set()
    after = store.rows()
    changed = {name for name in after if after[name] != before[name]}
    # The workers of a server that other tests share go on reporting.
    changed -= {"operations_job", "operations_process"}
    assert changed == {"monitor_project", "monitor_auditentry"}
    assert str(AuditEntry.objects.get(project=None)).endswith("deleted the project shop")
    assert api.request("GET", "/project").status_code == 401
    assert not mirror.exists()


@pytest.mark.slow
def test_a_huge_session_is_deleted_in_little_memory(project, agent):
    agent.send(ev.start())
    session = Session.objects.get()
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO monitor_injection
                (session_id, source, topic, text, resumes, status, reason, author, step, created_at,
                 batch)
            SELECT %s, 'lens', '', 'x', false, 'sent', '', '', 0, now(), ''
            FROM generate_series(1, 6000)
            """,
            [session.pk],
        )
    tracemalloc.start()
    session_delete(session=session, actor="a test")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not Injection.objects.exists()
    assert peak < 2 * 1024 * 1024


def test_deleting_under_a_running_agent_fails_neither(server, project, api):
    statuses, done = set(), threading.Event()

    def keep_sending():
        while not done.is_set():
            events = [{"session": key, **ev.FAILING} for key in ("s1", "s2")]
            statuses.add(api.request("POST", "/events", {"events": events}).status_code)

    sender = threading.Thread(target=keep_sending)
    sender.start()
    try:
        for _ in range(4):
            eventually(Session.objects.filter(key="s1", steps__gt=2).exists)
            assert api.request("DELETE", "/sessions/s1").status_code == 204
        assert statuses == {200}
        for session in Session.objects.all():
            assert session.events.filter(seq__lte=session.event_count).count() == session.steps
        assert api.request("DELETE", "/project?name=shop").status_code == 204
    finally:
        done.set()
        sender.join()
    assert 500 not in statuses
    assert not Event.objects.exists()


def test_the_console_asks_before_it_deletes(project, agent, operator, client):
    agent.send(ev.start())
    client.force_login(operator)
    url = f"/sessions/{Session.objects.get().pk}/delete/"
    assert b"Delete for good" in client.get(url).content
    assert Session.objects.exists()
    client.post(url)
    assert not Session.objects.exists()

    url = f"/projects/{project.pk}/delete/"
    assert b"give its name: shop" in client.post(url, {"name": "shoe"}).content
    assert b"shop is deleted." in client.post(url, {"name": "shop"}, follow=True).content
    assert not Project.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_the_command_deletes_only_when_told_yes(project, agent):
    agent.send(*ev.healthy(2))
    command = ("delete", "session", "s1", "--project", "shop")
    assert "add --yes" in cogneti(*command, input="y\n", check=False).stderr
    assert cogneti(*command, "--yes").stdout == "Deleted sessions: 1, steps: 2.\n"
    assert not Session.objects.exists()


def test_the_alerts_of_namesakes_and_neighbours_outlive_a_session(project, api):
    places = {"a": "one", "b": "one", "namesake": "two"}
    for key, machine in places.items():
        title = "Other work" if key == "b" else "Fix the build"
        api.send(ev.start(title=title, machine=machine), ev.prompt("Go."), session=key)
    project.sessions.update(last_event_at=timezone.now() - timedelta(hours=1))
    sessions_mark_silent()
    api.request("DELETE", "/sessions/a")
    texts = dict(project.alerts.values_list("session__key", "text"))
    assert {key: "Fix the build" in text for key, text in texts.items()} == {
        "b": False,
        "namesake": True,
    }


def test_a_session_takes_its_words_out_of_history_clusters_and_audit(project, api, folder):
    api.send(ev.start(), session=KEY)
    entry = api.post("/lens/entries", {"kind": "override", "text": "Run the tests."})
    by = Author(user_create(username="ada", role="admin", password=None), KEY)
    with transaction.atomic():
        found, settings = entry_locked(project, entry["id"])
        change_record(found, settings, EntryAction.STRENGTHENED, by, text=MARK)
    attempt = Attempt.of(project, task=MARK, session=KEY)
    attempt_error_record(attempt=attempt, cause="error", error=f"NameError: {MARK}")
    assert holders(folder) >= {"lens_change", "monitor_auditentry", "skills_occurrence"}
    api.request("DELETE", f"/sessions/{KEY}")
    assert holders(folder) == set()
