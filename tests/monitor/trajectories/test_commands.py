import json
import os

import pytest

from monitor.models import Session
from tests.hosts.logs import samples
from tests.hosts.logs.samples import save
from tests.support import events as ev
from tests.support.hosts import git_repository
from tests.support.server import cogneti

committed = pytest.mark.django_db(transaction=True)
HOST_FOLDERS = "CLAUDE_CONFIG_DIR CODEX_HOME OPENCLAW_STATE_DIR MSWEA_GLOBAL_CONFIG_DIR"


@pytest.fixture
def loop(tmp_path):
    return save(tmp_path / "logs/loop.jsonl", [{"session": "a/b c", **each} for each in ev.LOOP])


@pytest.fixture
def home(tmp_path):
    """The environment of a user whose home is the test's folder."""
    unset = [*HOST_FOLDERS.split(), "XDG_DATA_HOME", "XDG_CONFIG_HOME"]
    return {"HOME": str(tmp_path), **dict.fromkeys(unset, "")}


def sessions(done):
    return [json.loads(line)["session"] for line in done.stdout.splitlines()]


def test_replay_prints_a_line_per_session_without_importing_django(loop):
    done = cogneti("replay", loop, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    summary = json.loads(done.stdout)
    assert summary.keys() >= {"session", "steps", "health", "state", "tokens", "reflections"}
    assert (summary["steps"], summary["state"]) == (3, "stuck")
    assert [each["step"] for each in summary["reflections"]] == [3]
    assert "msgspec" in done.stderr
    assert "django" not in done.stderr


def test_a_folder_is_read_whole_and_its_other_files_are_passed_over(loop):
    save(loop.parent / "deep/er/rollout", samples.codex())
    (loop.parent / "notes.bin").write_bytes(os.urandom(5000))
    done = cogneti("replay", loop.parent, loop, "--json")
    assert sessions(done) == ["a/b c", "run"]
    assert "passed over 1 file" in done.stderr


def test_a_named_file_that_is_no_log_fails_the_command_after_the_others_are_read(loop):
    notes = save(loop.parent / "notes.json", {"name": "shop"})
    done = cogneti("replay", notes, loop, "--json", check=False)
    assert (done.returncode, sessions(done)) == (1, ["a/b c"])
    assert done.stderr.startswith(f"cogneti: {notes} holds no events")
    assert done.stderr.count("\n") == 1


@committed
def test_import_adds_nothing_the_second_time_and_export_gives_the_session_back(loop, project):
    first, second = (cogneti("import", loop, "--project", project).stdout for _ in range(2))
    assert first.startswith("Imported 3 events into 1 session ")
    assert second.startswith("Imported 0 events")
    exported = cogneti("export", "a/b c", "--project", project).stdout
    replayed = cogneti("replay", "/dev/stdin", "--json", input=exported)
    assert replayed.stdout == cogneti("replay", loop, "--json").stdout


@committed
def test_discover_imports_the_logs_of_each_host_in_the_users_home(tmp_path, home, project):
    places = {
        ".claude/projects/-repo/run.jsonl": samples.claude_code(),
        ".codex/sessions/2026/03/01/rollout-run.jsonl": samples.codex(),
        ".openclaw/agents/main/sessions/run.jsonl.reset.2026": samples.openclaw(),
    }
    for number, (place, log) in enumerate(places.items()):
        save(tmp_path / place, json.loads(json.dumps(log).replace('"run"', f'"run-{number}"')))
    done = cogneti("import", "--discover", "--project", project, env=home)
    assert "Found 1 file of Claude Code." in done.stderr
    found = dict(project.sessions.values_list("host", "steps"))
    assert found == {"claude-code": 2, "codex": 2, "openclaw": 2}


def test_discover_says_so_when_there_is_nothing_to_find(home):
    done = cogneti("replay", "--discover", env=home, check=False)
    assert done.returncode == 1
    assert "found no logs" in done.stderr


@committed
def test_files_imported_on_all_cores_give_what_importing_them_in_order_would(tmp_path, project):
    reply = ev.usage(100, id="reply", reply_key="copied")
    contents = {
        "1": [("split", each) for each in (ev.message("word " * 250_000), *ev.healthy(300), reply)],
        "2": [("split", ev.prompt("Go on")), ("split", {"type": "unheard of"})],
        "3": [("fork", reply), ("fork", ev.FAILING)],
        "4": [("alone", ev.FAILING)],
    }
    for name, events in contents.items():
        save(tmp_path / f"{name}.jsonl", [{"session": key, **each} for key, each in events])
    (tmp_path / "2.txt").write_text("Not a log")
    done = cogneti("import", tmp_path, "--project", project)
    assert done.stdout.startswith("Imported 305 events into 3 sessions")
    assert "2.jsonl, line 2" in done.stderr
    tokens = {each.key: each.total_tokens for each in project.sessions.all()}
    assert tokens == {"split": 100, "fork": None, "alone": None}
    assert project.sessions.get(key="split").events.latest("seq").type == "prompt"


@committed
def test_discover_makes_a_linked_project_and_ends_with_its_digest(tmp_path, home, project):
    blog = git_repository(tmp_path / "blog")
    lines = enumerate(samples.claude_code())
    log = [each | {"cwd": str(blog), "uuid": str(number)} for number, each in lines]
    summary = {"type": "summary", "summary": "Mend the feed", "leafUuid": log[-1]["uuid"]}
    save(tmp_path / ".claude/projects/-blog/run.jsonl", [summary, *log])
    done = cogneti("import", "--discover", env=home)
    session = Session.objects.get()
    assert (session.project.name, session.project.repo) == ("blog", str(blog))
    assert (session.title, bool(session.user)) == ("Mend the feed", True)
    assert done.stdout.endswith(f"/projects/{session.project_id}/\n")
