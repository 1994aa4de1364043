"""The command line and MCP, as their users call them."""

import json
import shlex
from pathlib import Path

import pytest

from memory.lens.models import Change
from memory.lens.rules.boot_file import END, START
from monitor.accounts.projects import project_create
from tests.support.mcp import over_http
from tests.support.server import cogneti

SAMPLE = Path(__file__).with_name("fixtures") / "metacognition.v1.json"


@pytest.fixture
def project():
    return project_create(name="default")


@pytest.fixture
def lens(server, project, tmp_path):
    return lambda line, **options: cogneti("lens", *shlex.split(line), cwd=tmp_path, **options)


def test_the_originals_commands_work_as_its_users_type_them(lens, add, entry, strength, tmp_path):
    rule = lens('add override "--force is never needed" 0.9 git').stdout.split()[1]
    question = lens('curiosity add "Why so slow?" 0.6 ci').stdout.split()[1]
    spared = add("Read the diff")
    lens(f'feedback -1 "It was needed" --ids {rule},{question}')
    assert [strength(key) for key in (rule, question, spared)] == [0.65, 0.35, 0.7]
    assert Change.objects.filter(text="It was needed").count() == 2

    assert "active" in lens(f"curiosity evolve {question}").stdout
    lens(f'curiosity resolve {question} "I forget the cache" self_obs')
    assert entry(entry(question)["resolved_into"])["kind"] == "self_obs"

    (boot := tmp_path / "BOOT.md").write_text(f"# Me\n{START}\nold\n{END}\nBye\n")
    lens("inject")
    assert boot.read_text() == f"# Me\n{START}\n{lens('compile').stdout}{END}\nBye\n"
    assert "Entries: 4, of which 2 in the lens" in lens("status").stdout


def test_a_file_goes_in_and_out_with_its_local_times(lens):
    tokyo = {"env": {"TZ": "JST-9"}}
    assert "8 imported" in lens(f"import {SAMPLE}", **tokyo).stdout
    assert Change.objects.get(action="weakened").created_at.hour == 5
    exported = json.loads(lens("export", **tokyo).stdout)
    assert exported["feedback_log"] == json.loads(SAMPLE.read_text())["feedback_log"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("add hunch text", "no kind of entry"),
        ("feedback 1 --idz=a", "no option --idz"),
        ("feedback 1 --ids ''", "names no entry"),
        ("curiosity evolve C-000000 clue", "no lens entry 'C-000000'"),
        ("inject", "no file BOOT.md"),
    ],
)
def test_a_mistake_is_named(lens, line, cause):
    done = lens(line, check=False)
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_an_agent_does_the_same_over_mcp(server, agent, strength):
    with over_http(server.url, agent.token) as mcp:
        rule = mcp.call("lens_add", kind="override", text="Back up first").split()[1]
        question = mcp.call("lens_curiosity_add", text="Why so slow?").split()[1]
        assert "active" in mcp.call("lens_curiosity_evolve", id=question, evidence="A cold cache")
        mcp.call("lens_curiosity_resolve", id=question, text="Warm the cache")
        lens = mcp.call("lens_compile", session="s1")
        assert "Warm the cache" in lens
        assert mcp.call("lens_inject", document="# Me\n") == f"# Me\n\n{START}\n{lens}\n{END}\n"
        mcp.call("lens_feedback", value=-1, session="s1")
        assert strength(rule) == 0.45
        assert "1 resolved" in mcp.call("lens_status")
        assert "no such thing" in mcp.error("lens_feedback", value=1, ids=["P-000000"])
