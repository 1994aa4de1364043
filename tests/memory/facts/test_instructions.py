"""Facts, agents and the console follow the instruction files on the project's branch."""

import pytest

from memory.facts.models import FactSettings
from memory.facts.stale import patch_of, stale_lines
from memory.facts.transfer.markdown import statements
from memory.facts.transfer.notes import facts_follow
from monitor.outbox.footprint import footprint
from tests.memory.facts.repos import served
from tests.support.events import STOP, call, prompt, read, shell, start

NOTES = """# Shop

We use httpx.

- `scripts/once.py` fills the database
- `shop/tools.py` serves the tools

Always read `.lint.yml` first.
"""
CLAUDE = start(host="claude-code")


@pytest.fixture
def followed(repo, project):
    def commit(files):
        repo.commit(files)
        facts_follow(project)

    return commit


def test_facts_come_and_go_with_their_lines(followed, agent):
    followed({"CLAUDE.md": "We use httpx.\n\nFridays are quiet here.\n\nNever use Celery.\n"})
    assert served(agent) == {"We use httpx.": "VERIFIED", "Fridays are quiet here.": "ACTIVE"}
    served(agent, "session=s1&q=httpx")
    followed({"CLAUDE.md": "Mondays are busy here.\n"})
    assert [*served(agent)] == ["Mondays are busy here."]
    followed({"CLAUDE.md": None, "docs/AGENTS.md": "We use httpx.\n"})
    assert served(agent) == {"We use httpx.": "VERIFIED"}


def test_a_file_that_the_audit_cannot_judge_refutes_nothing(followed, agent):
    said = "Plugins are registered in `shop.config.ts`."
    followed({"CLAUDE.md": f"{said}\n"})
    assert served(agent) == {said: "ACTIVE"}


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Do NOT:\n- Push to the main branch\n- Global state in handlers", []),
        ("**Do NOT:**\n\n- Global state in handlers", []),
        ("We do not use:\n- Celery", ["We do not use: Celery"]),
        ("Run the tests first. The tests need Docker.", ["The tests need Docker."]),
        ("| File | Job |\n|-|-|\n| `a.py` | Pays |", ["`a.py`: Pays"]),
    ],
)
def test_a_rule_is_no_fact_and_a_denial_is_kept(text, facts):
    assert [each.text for each in statements(text)] == facts


def test_a_file_that_cannot_be_read_is_named_and_loses_no_fact(followed, project, agent):
    followed({"CLAUDE.md": NOTES})
    followed({"CLAUDE.md": NOTES.encode("utf-16")})
    assert FactSettings.of(project).audit_error == "CLAUDE.md is not UTF-8 text"
    assert "We use httpx." in served(agent)


def test_an_agent_is_told_what_is_stale_but_not_what_its_host_has_loaded(followed, repo, agent):
    followed({"CLAUDE.md": NOTES})
    before = repo.head
    followed({"scripts/once.py": None})
    task = prompt("Upgrade httpx")
    [warning] = agent.told(CLAUDE)
    assert "“CLAUDE.md:5”: the path “scripts/once.py”" in warning
    assert agent.told(task) == []
    assert agent.told(CLAUDE | {"commit": before}, task, session="on an older commit") == []
    [briefing] = agent.told(start(host="gemini-cli"), task, session="with other files")
    assert "We use httpx" in briefing


def test_a_protocol_loses_what_the_host_has_loaded(followed, project, api, agent):
    old = f"{NOTES}\nDeploy on Fridays.\n"
    followed({"CLAUDE.md": old})
    followed({"CLAUDE.md": NOTES})
    api.ok("PUT", "/protocol", {"text": old, "reload_every": 1})
    [reminder] = agent.told(CLAUDE)
    assert agent.told(prompt("Go"), STOP) == [reminder]
    assert ("Keep to “CLAUDE.md”" in reminder, "httpx" in reminder) == (True, False)
    [share] = footprint(project.sessions.get())
    assert (share.label, share.tokens) == ("Protocol", pytest.approx(len(reminder) / 2, abs=1))

    api.ok("PUT", "/protocol", {"text": f"{old}\nNever:\n\n- squash"})
    [news] = agent.told(CLAUDE, session="s2")
    assert ("Never:\n\n- squash" in news, "Fridays" in news) == (True, False)
    assert "httpx" in agent.told(start(host="codex"), session="s3")[0]


def test_a_stale_line_is_joined_to_the_calls_that_failed_on_it(followed, project, agent):
    followed({"CLAUDE.md": NOTES, ".lint.yaml": "on: true"})
    missed = call("Read", {"file_path": "/shop/.lint.yml"}, "File does not exist.", ok=False)
    agent.send(CLAUDE, read("a.py"), missed)
    agent.send(CLAUDE, shell("cat .lint.yml", "cat: .lint.yml: No such file", False), session="s2")
    agent.send(CLAUDE, shell("lint -c .lint.yml", "jq: not found", False), session="another fault")
    [stale] = stale_lines(project)
    assert str(stale.line) == "CLAUDE.md:8"
    assert {(each.session.key, each.step) for each in stale.calls} == {("s1", 2), ("s2", 1)}


@pytest.mark.parametrize("notes", [NOTES, "\ufeff" + NOTES.strip().replace("\n", "\r\n")])
def test_the_patch_applies_and_leaves_nothing_stale(followed, repo, project, tmp_path, notes):
    repo.commit({"CLAUDE.md": notes, ".lint.yaml": "on: true"})
    repo.git("mv", "shop/tools.py", "shop/serving.py")
    followed({"scripts/once.py": None})
    assert len(stale_lines(project)) == 3
    (tmp_path / "patch").write_bytes(patch_of(project).encode())
    repo.git("apply", "--whitespace=nowarn", tmp_path / "patch")
    followed({})
    assert stale_lines(project) == []
    assert "`shop/serving.py` serves" in (repo.path / "CLAUDE.md").read_text()


def test_what_was_written_after_a_removal_may_mean_something_else(followed, repo, project):
    repo.commit({"CLAUDE.md": "Pay with `charge()`.\n", "vendor/x/ansi/a.go": "package ansi"})
    repo.commit({"shop/gateway.py": "", "shop/orders.py": "", "vendor/x/ansi/a.go": None})
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.commit({})
    followed({"AGENTS.md": "Pay with `charge()`.\n\nStripe has `Order`, and we use `x/ansi`.\n"})
    assert [str(each.line) for each in stale_lines(project)] == ["AGENTS.md:1"]
