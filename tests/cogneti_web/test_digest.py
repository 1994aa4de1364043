"""A project's digest: what it finds, in what order, and when it keeps quiet."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from cogneti_web.digest import digest_of
from cogneti_web.digest.weekly import digests_send
from memory.learning.learning import project_learn
from tests.support.events import (
    INTERRUPT,
    STOP,
    approval,
    edit,
    healthy,
    prompt,
    shell,
    start,
    usage,
)
from tests.support.hosts import git, git_repository
from tests.support.server import cogneti

MORNING = datetime(2026, 3, 2, 9, tzinfo=UTC)
MILLION = 1_000_000


def reply(input_tokens=0, *, minutes=0, **more):
    """At $1 for a million input tokens, and $1.25 for as many written to the cache."""
    time = (MORNING + timedelta(minutes=minutes)).isoformat()
    return usage(input_tokens, model="claude-haiku-4-5", time=time, **more)


def dollars(amount, **more):
    return [reply(MILLION // 10, **more)] * (10 * amount)


def findings(api, query=""):
    return {each["kind"]: each for each in api.get(f"/digest{query}")["findings"]}


def test_a_project_with_nothing_to_say_has_no_findings(api):
    assert api.get("/digest?since=") == {"sessions": 0, "cost": None, "findings": []}
    for number in range(6):
        api.send(start(branch=f"fix-{number}"), *dollars(1), *healthy(2), session=f"s{number}")
    api.send(INTERRUPT, session="s0")
    assert api.get("/digest") == {"sessions": 6, "cost": pytest.approx(6), "findings": []}


def test_money_is_ranked_and_a_subagents_counts_for_its_parent(api):
    api.send(*[reply(200_000)] * 3, session="large")
    api.send(start(parent="large"), *[reply(200_000)] * 2, session="helper")
    rewrites = [reply(cache_write_tokens=100_000, minutes=10 * each) for each in range(17)]
    api.send(*rewrites, session="idle")

    found = findings(api).items()
    assert [(kind, each["title"][:10], each["sessions"]) for kind, each in found] == [
        ("expired_cache", "$2.00, 64%", ["idle"]),
        ("large_context", "$1.00, 32%", ["large"]),
    ]


def test_a_session_and_a_branch_are_named_only_if_they_stand_out(api):
    for name, cost in {"main": 9, "search": 6, "a": 1, "b": 1, "c": 1}.items():
        api.send(start(branch=name), *dollars(cost), session=name)
    found = findings(api)
    assert found["costly_sessions"]["sessions"] == ["main"]
    assert found["costly_branch"]["title"].startswith("$6.00, 33% of all spending")
    assert found["costly_branch"]["sessions"] == ["search"]


def test_interventions_are_found_with_no_prices_and_stay_in_their_project(api, other_project):
    api.send(INTERRUPT, session="once")
    api.send(approval("denied", "rm -r build"), INTERRUPT, prompt("No"), INTERRUPT, session="twice")
    [found] = findings(api).values()
    assert "3 times, in 2 sessions" in found["title"]
    assert (found["sessions"], found["cost"]) == (["twice", "once"], None)
    assert digest_of(other_project).findings == []


def test_since_leaves_out_what_was_spent_before_that_day(api):
    api.send(*[reply(200_000)] * 5, *dollars(1, minutes=24 * 60))
    assert "large_context" in findings(api, "?since=2026-03-02")
    assert api.get("/digest?since=2026-03-03") == {
        "sessions": 1,
        "cost": pytest.approx(1),
        "findings": [],
    }
    assert api.request("GET", "/digest?since=March").status_code == 422


def test_an_import_the_command_and_the_page_tell_the_same(visit, viewer, api, project, tmp_path):
    events = [prompt("Mend <b>tax</b>"), *[INTERRUPT, prompt("Not so"), STOP] * 3]
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(json.dumps({"session": "tax", **event}) for event in events))
    page = visit(viewer, f"/projects/{project.pk}/")
    expect(page.locator("#findings")).to_contain_text("No sessions yet")

    imported = cogneti("import", log, "--project", project).stdout
    printed = json.loads(cogneti("digest", "--project", project, "--json").stdout)

    assert printed == api.get("/digest")
    assert printed["findings"][0]["title"] in imported
    assert f"/projects/{project.pk}/" in imported
    page.get_by_role("link", name="Mend <b>tax</b>").click()
    expect(page.locator("#found a")).to_have_count(3)


def test_skipped_rules_and_stale_instructions_come_with_their_sessions(api, project, tmp_path):
    folder = git_repository(tmp_path / "shop")
    (folder / ".lint.yaml").write_text("on: true")
    (folder / "CLAUDE.md").write_text("Run `make lint` before committing.\n\nRead `.lint.yml`.\n")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Instruct")
    project.repo = str(folder)
    project.save()
    change, commit = edit("a.py", "1", "2"), shell("git commit -am Fix")
    missed = shell("cat .lint.yml", "cat: .lint.yml: No such file or directory", ok=False)
    api.send(change, shell("make lint"), commit, session="kept")
    for key in "abc":
        api.send(missed, shell("cat .lint.yaml", "on: true"), change, commit, session=key)
    project_learn(project=project)

    found = findings(api)
    assert list(found) == ["skipped_rule", "stale_instructions"]
    assert "3 of 4 times, in 3 sessions" in found["skipped_rule"]["title"]
    assert "CLAUDE.md:3 (.lint.yml)" in found["stale_instructions"]["title"]
    assert [sorted(each["sessions"]) for each in found.values()] == [["a", "b", "c"]] * 2
    project.proposals.update(status="dismissed")
    assert list(findings(api)) == ["stale_instructions"]


def test_a_recurring_error_has_its_tip_as_the_action(api, project):
    failed = shell("python -m shop", "zsh: command not found: python", ok=False)
    for key in "abc":
        api.send(failed, shell("python3 -m shop", "Serving"), session=key)
    project_learn(project=project)
    [found] = findings(api).values()
    assert (found["kind"], found["session_count"]) == ("recurring_error", 3)
    assert "python3" in found["action"]
    assert findings(api, "?since=2999-01-01") == {}


def test_a_week_has_one_digest_for_the_targets_that_take_it(api, project):
    project.alert_targets.create(name="Pager", url="json://localhost/pager", kinds=["degraded"])
    lead = project.alert_targets.create(name="Lead", url="json://localhost/lead")
    digests_send()
    assert not project.alerts.exists()

    api.send(INTERRUPT, INTERRUPT, INTERRUPT)
    digests_send()
    digests_send()
    alert = project.alerts.get()
    assert "3 times, in 1 session" in alert.text
    assert alert.deliveries.get().target == lead

    api.request("DELETE", "/sessions/s1")
    assert "3 times" not in project.alerts.get().text
