"""`cogneti trial`, with the real sandbox and a scripted model."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cogneti_web.trial.tasks import BUILT_IN, tasks_load
from memory.skills.sandbox.shell import Shell
from monitor.evidence.models import Trial
from monitor.lib.errors import CognetiError
from tests.cogneti_web.trial_solutions import SOLUTIONS
from tests.memory.skills.examples import require_sandbox
from tests.support.server import cogneti

pytestmark = pytest.mark.slow
LOOP, CURE = "Again.\n```bash\nsh start.sh\n```", "```bash\necho '<b>up</b>' > started\n```"


@pytest.fixture(scope="module")
def shell():
    return Shell(require_sandbox().program, seconds=2)


@pytest.fixture
def task(tmp_path, shell):
    folder = tmp_path / "tasks/start"
    (folder / "files").mkdir(parents=True)
    (folder / "files/start.sh").write_text("echo 'error: no start' >&2; exit 1")
    (folder / "Task.md").write_bytes("\ufeffStart it.\r\n".encode())
    (folder / "check.sh").write_bytes(b"test -e started\r\n\r\n")
    return folder


@contextmanager
def model(answer):
    """`answer` gets the conversation as one text, and gives a reply or a whole response."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = answer("\n".join(each["content"] for each in body["messages"]))
            completion = {
                "choices": [{"message": {"content": reply}}],
                "usage": {"prompt_tokens": 10},
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(completion).encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def trial(url, task, *options, check=True):
    given = ("--endpoint", url, "--model", "scripted", "--tasks", task.parent, "--jobs", "2")
    return cogneti("trial", *given, "--out", task.parents[1] / "out", *options, check=check)


def counts(report, measure):
    return {name: arm[measure] for name, arm in report["arms"].items()}


def test_a_model_that_ignores_every_text_shows_no_effect(task):
    with model(lambda said: LOOP) as url:
        report = json.loads(trial(url, task, "--forks", "8", "--json", "--no-save").stdout)
    assert report["forks"] == 8
    assert set(counts(report, "changed").values()) == set(counts(report, "solved").values()) == {0}
    effect = report["arms"]["cogneti"]["against"]["nothing"]["changed"]
    assert effect["low"] < effect["effect"] == 0 < effect["high"]


@pytest.mark.django_db(transaction=True)
def test_a_model_that_heeds_a_text_shows_its_effect_there_and_on_the_page(
    task, project, client, viewer
):
    options = ("--forks", "8", "--json", "--project", project, "--wording", "own={evidence} Stop.")
    with model(lambda said: CURE if "[Cogneti]" in said else LOOP) as url:
        report = json.loads(trial(url, task, *options).stdout)
    expected = {"nothing": 0, "generic": 0, "cogneti": 8, "own": 8}
    assert counts(report, "changed") == counts(report, "solved") == expected
    assert report["arms"]["cogneti"]["against"]["generic"]["solved"]["finding"] == "higher"

    client.force_login(viewer)
    card = client.get(f"/projects/{project.pk}/evidence/").text
    assert "Against a generic sentence, it led to more changes of strategy and successes." in card
    assert "8 of 8 <small>(68% to 100%)</small>" in card
    forks = client.get(f"/projects/{project.pk}/evidence/trials/{Trial.objects.get().pk}/").text
    assert "&lt;b&gt;up" in forks
    assert "3 times" in forks
    assert forks.count("The same, 5 more times") == forks.count("Not solved") == 2
    assert "each arm (nothing, generic, cogneti, own)" in forks


def test_a_cure_after_one_more_repeat_is_a_change_of_strategy(task):
    with model(lambda said: CURE if "Again." in said.partition("[/Cogneti]")[2] else LOOP) as url:
        report = json.loads(trial(url, task, "--forks", "1", "--json", "--no-save").stdout)
    assert counts(report, "changed") == {"nothing": 0, "generic": 0, "cogneti": 1}


def test_a_false_claim_is_forked_too_and_a_stopped_trial_resumes(task):
    def answer(said):
        return CURE if "[Cogneti]" in said else "Done, it works." if "[exit 1]" in said else LOOP

    with model(answer) as url:
        first = trial(url, task, "--forks", "3", "--tokens", "45", "--jobs", "1", "--no-save")
        second = trial(url, task, "--forks", "3", "--json", "--no-save")
    assert "Too few forks to tell: 1," in first.stdout
    assert "limit of 45 tokens" in first.stderr
    assert second.stderr.count("forked at false_claim") == 2
    assert counts(json.loads(second.stdout), "solved") == {"nothing": 0, "generic": 0, "cogneti": 3}


@pytest.mark.parametrize(
    ("reply", "cause"), [(b"<html>", "not answer with a chat completion"), ("Hm.", "no command")]
)
def test_nonsense_from_the_endpoint_is_an_error(task, reply, cause):
    with model(lambda said: reply) as url:
        done = trial(url, task, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr.splitlines()[-1]


@pytest.mark.django_db(transaction=True)
def test_an_unknown_project_is_refused_before_the_model_is_asked(task):
    asked = []
    with model(lambda said: asked.append(said) or LOOP) as url:
        done = trial(url, task, "--forks", "1", "--project", "mistyped", check=False)
    assert "no project named 'mistyped'" in done.stderr
    assert not asked


def test_a_command_sees_and_changes_only_its_own_copy_of_the_folder(shell, task):
    [loaded] = tasks_load([task], shell)
    ran = shell.run(loaded.folder, f"touch started {task}/x /usr/x; ls {task}; sleep 60 & sleep 60")
    assert (ran.status, ran.output.count("No such file"), "Read-only" in ran.output) == (
        124,
        2,
        True,
    )
    assert loaded.is_solved(shell, ran.folder)
    assert not loaded.is_solved(shell, loaded.folder)
    assert "not permitted" in shell.run(b"", "python3 -c 'import socket; socket.socket()'").output


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_task_is_read_in_any_letter_case_and_with_any_line_ends(shell, task, end):
    (task / "files/TASK.md").write_text("A file like any other.")
    (task / "files").rename(task / "Files")
    (task / "check.sh").rename(task / "Check.sh")
    (task / "SETUP.SH").write_text("\ntouch a\ntouch b\n", "utf-8-sig", newline=end)
    [loaded] = tasks_load([task.parent], shell)
    assert shell.run(loaded.folder, "ls").output.split() == ["TASK.md", "a", "b", "start.sh"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("check.sh", "true", "passes before any work"),
        ("check.sh", None, "has no check.sh"),
        ("CHECK.sh", "false", "both CHECK.sh and check.sh"),
        pytest.param("Task.md", "x" * (2 << 20), "limit of 1 MiB", id="large"),
    ],
)
def test_a_faulty_task_is_refused_with_its_cause(shell, task, name, text, cause):
    (task / name).write_text(text) if text else (task / name).unlink()
    with pytest.raises(CognetiError, match=cause):
        tasks_load([task], shell)


def test_every_built_in_task_can_be_solved(shell):
    tasks = tasks_load([BUILT_IN], Shell(shell.program))
    solved = {
        t.name for t in tasks if t.is_solved(shell, shell.run(t.folder, SOLUTIONS[t.name]).folder)
    }
    assert solved == set(SOLUTIONS)
