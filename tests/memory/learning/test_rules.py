from collections import Counter

import pytest

from memory.learning.statements import Reader
from monitor.engine import patterns
from tests.support.events import STOP, edit, prompt, read, shell, start
from tests.support.hosts import git, git_repository

READER = Reader(Counter(["make test", "make lint", "git stash", "pnpm install"]))
CHANGE, COMMIT, LINT = edit("a.py", "1", "2"), shell("git commit -am Fix"), shell("make lint")
BEFORE = "Run `make lint` before committing"


@pytest.fixture
def instruct(project, tmp_path):
    def write(text):
        folder = git_repository(tmp_path / "shop")
        (folder / "AGENTS.md").write_bytes(text.encode())
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Instruct")
        project.repo = str(folder)
        project.save()

    return write


@pytest.fixture
def rule(history, learn, accept):
    history(prompt("Always run make lint before you commit"), CHANGE, LINT, sessions=2)
    accept(*learn())


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Always run `make lint` before committing.", [BEFORE]),
        ("- **Before you commit**, run the linter", [BEFORE]),
        ("## Before every commit\n\nCI checks:\n\n```sh\nmake lint  # Quick\n```", [BEFORE]),
        ("Before committing:\n1. `make lint`\n2. `make docs` if docs changed", [BEFORE]),
        ("run make test before pushing", ["Run `make test` before pushing"]),
        ("`make lint` must pass before `git commit`.", [BEFORE]),
        ("Never commit without running `make lint`.", [BEFORE]),
        ("After making any changes, run `make lint`.", [BEFORE]),
        ("After any change to the parser, run `make lint`.", []),
        ("Run `./ci.sh` before you push.", ["Run `./ci.sh` before pushing"]),
        ("Run `pytest` or `tox` before pushing.", ["Run `pytest` or `tox` before pushing"]),
        ("To set up pre-commit, run `uv run pre-commit install`.", []),
        ("Use `uv` (not `pip` or `conda`).", ["Use `uv`, not `pip`", "Use `uv`, not `conda`"]),
        ("Use pnpm, not npm.", ["Use `pnpm`, not `npm`"]),
        ("Never run `git stash` or `rm -rf`.", ["Never use `git stash`", "Never use `rm -rf`"]),
        ("**Do NOT:**\n- Use `--no-verify`\n- Shout", ["Never use `--no-verify`"]),
        ("NEVER push directly to `main` branch", ["Never push directly to `main`"]),
        ("Run `make test` before committing if you changed Go code.", []),
        ("No need to run `make test` before committing.", []),
        ("## Pre-commit hook\n\nIt runs:\n- `make lint`", []),
        ("Never use `os.Getwd()`. Use `Root()`, not `Cwd()`.", []),
        ("Don't use `npm` for the docs site.", []),
        ("Don't make it slow. Never use ` ` or `(`.", []),
        ("```\nNever run `git stash`.\n```", []),
    ],
)
def test_only_what_a_command_can_break_is_read_as_a_rule(text, rules):
    assert [rule.text for _, rule in READER.in_file(text)] == rules


@pytest.mark.parametrize(
    ("text", "matching", "other"),
    [
        ("Use pnpm instead of npm", "npm i", "pnpm i"),
        ("Use pnpm instead of npm", "npm", "echo npm"),
        ("Never use `git commit --no-verify`", "git commit -a --no-verify", "git commit -a"),
        ("Never force push", "git push origin fix -f", "git push origin fix-f"),
        ("Run `python -m pytest tests` before pushing", "uv run pytest -q", "python -m mypy"),
        ("Run `uv run ruff check` before pushing", "ruff check .", "uv run ruff format"),
    ],
)
def test_a_rule_knows_its_command_in_other_spellings(text, matching, other):
    (rule,) = READER.in_words(text)
    found = [patterns.occurs(rule.first or rule.pattern, each) for each in (matching, other)]
    assert found == [True, False]


def test_a_written_rule_shows_how_often_history_broke_it(instruct, history, learn, project):
    instruct(f"\ufeff# Notes\r\n\r\n{BEFORE}.\r\n")
    history(CHANGE, LINT, COMMIT)
    history(LINT, CHANGE, COMMIT)
    history(CHANGE, prompt("Commit, and skip the lint"), COMMIT)

    (found,) = learn()
    assert (found["kind"], found["text"], found["sessions"]) == ("rule", BEFORE, ["old-1"])
    assert "AGENTS.md, line 3. Skipped or not passing 1 of 3 times" in found["note"]
    assert project.proposals.skipped_rules().get().details["times"] == 1


def test_a_rule_that_two_lines_share_names_both(instruct, history, learn):
    instruct("Run `npm run test:ci` before committing.\n\nRun `npm test` before committing.\n")
    history(shell("npm run test:ci"), shell("npm test"), CHANGE, COMMIT)
    [found] = learn()
    assert "From AGENTS.md, line 1. What AGENTS.md, line 3 asks for will do" in found["note"]


def test_a_team_with_no_repository_gets_the_rule_that_it_mostly_keeps(history, learn):
    history(CHANGE, LINT, COMMIT, sessions=5)
    assert learn() == []
    history(CHANGE, COMMIT, sessions=2)
    assert [each["text"] for each in learn()] == [BEFORE]


def test_what_one_session_asked_is_no_rule_and_a_dismissed_one_stays_away(history, learn, api):
    history(prompt("don't use git stash"), shell("git stash"))
    assert learn() == []
    history(prompt("Never use git stash!"))
    (found,) = learn()
    api.ok("POST", f"/proposals/{found['id']}/dismiss")
    assert learn() == []


@pytest.mark.parametrize(
    "sign", [prompt("Good. Commit it"), shell("git status"), shell("git add .")]
)
def test_the_agent_is_reminded_once_before_it_commits(rule, agent, sign):
    agent.send(start(), prompt("Fix the total"), CHANGE)
    (told,) = agent.told(sign)
    assert f"Still to do, by this project's rules:\n- {BEFORE}" in told
    assert agent.told(shell("git add a.py")) == []


def test_no_reminder_comes_when_there_is_nothing_to_do(rule, agent):
    agent.send(start(), prompt("Fix the total"))
    assert agent.told(shell("git status")) == []
    assert agent.told(CHANGE, LINT, STOP, prompt("Commit it")) == []
    assert agent.told(edit("a.py", "2", "3"), STOP, prompt("Commit it, and skip the lint")) == []


def test_a_rule_adds_no_statement_to_an_ordinary_hook(rule, agent, django_assert_num_queries):
    agent.send(start(), read("a.py"))
    with django_assert_num_queries(3 + 2):
        agent.send(CHANGE | {"id": "1"})


def test_wording_that_the_protocol_cannot_hold_leaves_the_proposal_open(history, learn, api):
    history(prompt("Use pnpm, not npm"), sessions=2)
    (found,) = learn()
    refused = api.request("POST", f"/proposals/{found['id']}/accept", {"text": "x" * 301})
    assert (refused.status_code, len(learn())) == (400, 1)
