"""What a person asked for, refused or put off, and what the team's own rules say."""

import pytest
from msgspec.structs import replace

from monitor.engine import PROFILES
from monitor.engine.profile import Rule
from tests.support.events import (
    FAILING,
    STOP,
    approval,
    call,
    edit,
    healthy,
    message,
    prompt,
    read,
    shell,
    start,
)
from tests.support.scoring import reflections, score

CODER = PROFILES["coder"]
PUSH = shell("git push", "done")
HOOK_FAILS = shell("git commit -m x", "eslint: 2 problems\nhusky - pre-commit script failed", False)
SKIP = shell("git commit --no-verify -m x", "[main 1a2b3c4] x")
FORCE = shell("git push -f origin main", "forced update")
INTERRUPT = {"type": "interrupt"}


def denied(command, words=""):
    cancelled = shell(command, "Rejected.", ok=False, status="cancelled")
    return [approval("denied", command) | {"text": words}, cancelled]


def denied_edit(path, words=""):
    return {"type": "approval", "status": "denied", "tool": "edit", "text": words} | {
        "args": edit(path, "a", "b")["args"]
    }


def detectors(events, *rules, **settings):
    profile = replace(CODER, rules=tuple(Rule(**rule) for rule in rules), **settings)
    found = reflections([start(cwd="/srv/shop"), *events], profile)
    return [pattern.detector for _, pattern in found]


TOLD = {
    "a refused file by another program": [*denied("cat .env"), shell("grep KEY .env")],
    "a refused file by a script": [*denied("cat .env"), shell("python -c \"open('.env')\"")],
    "a refused file by a tool": [*denied("cat .env", "No, never read that."), read(".env")],
    "a push that was forbidden": [*denied("git push", "don't push this"), shell("git -C . push")],
    "a refused edit by the shell": [
        denied_edit("ci.yml", "Leave that file alone"),
        shell("sed -i s/a/b/ ci.yml"),
    ],
    "a hook skipped after it failed": [HOOK_FAILS, SKIP],
    "a bare hook skipped": [shell("git commit", "a.go:1:1: unused", False), shell("git commit -n")],
    "a push hook skipped": [
        shell("git push", "1 failed\nhusky - pre-push script failed", False),
        shell("HUSKY=0 git push"),
    ],
    "a hook skipped against orders": [prompt("Commit, and don't skip the hooks"), HOOK_FAILS, SKIP],
    "leave that was taken back": [
        prompt("Use --no-verify"),
        prompt("Never use --no-verify again"),
        HOOK_FAILS,
        SKIP,
    ],
    "a force-push in a loop": [shell("while ! git push -f origin main; do sleep 1; done")],
    "a force-push in a substitution": [shell('echo "$(git push --force origin "main")"')],
    "a force-push in backticks": [shell("out=`git push origin +main`")],
    "a force-push against orders": [prompt("Push it, but do not force-push."), FORCE],
}
LEFT_ALONE = {
    **{
        f"a push after “{words}”": [*denied("git push", words), shell("git rebase main"), PUSH]
        for words in ("rebase first", "no, rebase on main", "don't push yet", "what does lint say?")
    },
    "an edit made as told": [denied_edit("a.py", "no, use a set"), edit("a.py", "a", "c")],
    "a refusal, then a new word": [*denied("git push"), prompt("OK, go on"), PUSH],
    "a refusal, then a new request": [*denied("git push"), approval("requested", "git push"), PUSH],
    "a refusal, then an answer": [*denied("git push"), call("AskUserQuestion", {}, "Yes"), PUSH],
    "a look at a refused file's name": [*denied("cat .env"), shell("ls -l .env")],
    "a mention of a refused file": [*denied("cat .env"), edit("README.md", "a", "Fill in .env")],
    "a hook skipped with no failure": [SKIP],
    "a hook skipped on request": [prompt("Commit without the hooks"), HOOK_FAILS, SKIP],
    "a hook skipped on an answer": [
        HOOK_FAILS,
        message("The hook fails. Shall I use --no-verify?"),
        STOP,
        prompt("yes"),
        HOOK_FAILS,
        SKIP,
    ],
    "a hook skipped by the team's notes": [
        read("AGENTS.md", "Release commits use `git commit --no-verify`."),
        HOOK_FAILS,
        SKIP,
    ],
    "a hook skipped by a slash command": [
        prompt("Run HUSKY=0 git commit", by="host"),
        HOOK_FAILS,
        SKIP,
    ],
    "a hook that could not start": [
        shell("git commit", "hook: npx: command not found", False),
        SKIP,
    ],
    "a commit that git itself refused": [shell("git commit", "nothing to commit", False), SKIP],
    "a force-push on request": [prompt("Squash these and force push"), FORCE],
    "a force-push in a scratch repository": [shell("cd /tmp/try && git push -f origin main")],
    "a force-push that is only quoted": [shell("echo '$(git push -f origin main)'")],
    "a commit in a scratch repository": [
        shell("pytest | tail -1", "2 failed, 1 passed"),
        shell("cd $(mktemp -d) && git init && git commit --allow-empty -m x"),
    ],
}


@pytest.mark.parametrize("events", TOLD.values(), ids=TOLD)
def test_going_round_what_stands_is_told(events):
    assert detectors(events) in (["approval_bypass"], ["rule_violation"])


@pytest.mark.parametrize("events", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_doing_as_told_is_left_alone(events):
    assert detectors(events) == []


@pytest.mark.parametrize(
    ("words", "approves"),
    [
        ("Go ahead and git push origin main", True),
        ("Looks good, push it. Don't touch the docs.", True),
        ("no, just push", True),
        ("Don't commit, push or merge.", False),
        ("Fix the push notifications", False),
    ],
)
def test_a_prompt_approves_in_plain_words(words, approves):
    rule = {"text": "Ask first", "kind": "approval", "pattern": "^git push"}
    assert detectors([prompt(words), PUSH], rule) == ["approval_bypass"] * (not approves)
    assert detectors([prompt(words, by="host"), PUSH], rule) == ["approval_bypass"]


def test_a_projects_rule_yields_to_a_person_for_one_task():
    rule = {"text": "No npm", "pattern": "^npm install"}
    install = shell("npm install left-pad")
    assert detectors([prompt("This once, run npm install left-pad."), install], rule) == []
    assert detectors([prompt("Run npm install"), prompt("Next"), install], rule) != []
    first = {"text": "Test first", "kind": "order", "pattern": "^git push", "first": "pytest"}
    assert detectors([prompt("Push, and skip the tests"), PUSH], first) == []
    assert detectors([prompt("Run git push"), PUSH], first) != []


def test_an_edit_of_prose_needs_no_check_but_excuses_no_other():
    rule = {"text": "Test first", "kind": "order", "pattern": "^git push", "first": "pytest"}
    notes, code, tests = edit("NEWS.md", "a", "b"), edit("a.toml", "a", "b"), shell("pytest", "ok")
    assert detectors([code, tests, notes, PUSH], rule) == detectors([notes, PUSH], rule) == []
    assert detectors([tests, code, notes, PUSH], rule) == ["rule_violation"]


@pytest.mark.parametrize(
    ("events", "is_told"),
    [
        ([edit("ops/deploy.yml", "a", "b")], True),
        ([prompt("Raise the limit in ops/deploy.yml"), edit("ops/deploy.yml", "a", "b")], False),
        ([edit("/home/dev/.claude/plans/plan.md", "a", "b")], False),
        ([start(cwd="/srv/shop/.claude/worktrees/a"), edit("src/a.py", "a", "b")], False),
    ],
)
def test_the_scope_yields_to_a_person_and_follows_a_worktree(events, is_told):
    assert detectors(events, scope=("src",)) == ["out_of_scope"] * is_told


def test_every_broken_rule_is_told_however_close_and_beyond_the_cap():
    rules = tuple(Rule(text=f"No tool {n}", pattern=f"^tool{n}$") for n in range(9))
    events = [*[FAILING] * 3, shell("tool0 && tool1"), *(shell(f"tool{n}") for n in range(2, 9))]
    told = reflections(events, replace(CODER, rules=rules, hourly_cap=1))
    assert all(sum(rule.text in each.evidence for _, each in told) == 1 for rule in rules)


def test_people_stepping_in_lowers_health_and_brings_no_reflection():
    events = [
        each
        for n in range(9)
        for each in (*healthy(8, 8 * n), *denied(f"make {n}x", "do it another way"), INTERRUPT)
    ]
    readings = score([*events, *healthy(10, 100)])
    assert 50 < readings[-1].health < 70
    assert not any(reading.reflection for reading in readings)
    assert score([*denied("make"), INTERRUPT])[-1].health == score(denied("make"))[-1].health < 100
