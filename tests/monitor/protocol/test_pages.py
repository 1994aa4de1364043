import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tests.support.events import STOP, message, shell, start


@pytest.fixture
def base(project):
    return f"/projects/{project.pk}/protocol"


def test_a_rule_is_written_corrected_tried_and_saved(visit, operator, base, agent, api):
    agent.send(start(title="Release"), shell("git push"))
    page = visit(operator, f"{base}/")
    page.get_by_label("Text", exact=True).fill("Be careful.")
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("Rule, as the agent reads it").fill("Never push")
    page.get_by_label("Pattern").fill("git (push")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".rule .errorlist")).to_contain_text("not valid RE2")

    page.get_by_label("Pattern").fill("git push")
    page.get_by_role("button", name="Try on stored sessions").click()
    expect(page.locator("#trial")).to_contain_text("Release, step 1")
    assert api.get("/protocol")["version"] == 0

    page.get_by_role("button", name="Save").click()
    expect(page.locator(".save-bar")).to_contain_text("Version 1")
    assert api.get("/protocol")["rules"][0]["pattern"] == "git push"

    page.get_by_label("Remove").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".save-bar")).to_contain_text("Version 2")
    assert api.get("/protocol")["rules"] == []


def test_saving_the_editor_untouched_changes_nothing(visit, operator, base, protocol):
    rule = {"text": "Test first", "kind": "order", "pattern": "commit", "first": "pytest"}
    protocol(text="One\n\nTwo", rules=[rule], scope=["src", "*.md"], status_block={}, rounds={})
    page = visit(operator, f"{base}/")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Nothing has changed.")).to_be_visible()


def test_a_file_fills_the_draft_and_a_newer_version_is_not_lost_unawares(
    visit, operator, base, protocol, api, tmp_path
):
    (tmp_path / "AGENTS.md").write_bytes("\ufeff# Правила\r\n".encode())
    page = visit(operator, f"{base}/")
    page.get_by_label("Load a file").set_input_files(tmp_path / "AGENTS.md")
    expect(page.get_by_label("Text", exact=True)).to_have_value("# Правила")
    protocol()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("has changed to version 1")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".save-bar")).to_contain_text("Version 2")
    assert api.get("/protocol")["text"] == "# Правила"


def test_the_history_shows_what_changed_and_restores_it(client, operator, base, protocol, api):
    protocol(reload_every=3)
    protocol(reload_every=9)
    client.force_login(operator)
    assert "+reload_every = 9" in client.get(f"{base}/history/2/").text
    client.post(f"{base}/history/1/")
    restored = api.get("/protocol")
    assert (restored["version"], restored["reload_every"]) == (3, 3)


def test_rounds_are_followed_live_and_paused(visit, operator, base, protocol, agent):
    protocol(rounds={})
    page = visit(operator, f"{base}/rounds/")
    agent.send(start(title="Bug hunt"))
    agent.send(message("findings: 3"), STOP)
    expect(page.locator("#rounds")).to_contain_text("1 of 20")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#rounds")).to_contain_text("Paused")
    assert agent.told(message("findings: 1"), STOP) == []

    page.get_by_role("link", name="Bug hunt").click()
    expect(page.locator("#sawtooth .legend")).to_contain_text("Reload")
    page.get_by_role("link", name="Bug hunt").click()
    page.once("dialog", lambda question: question.accept())
    page.locator("#protocol-card").get_by_role("button", name="Stop").click()
    expect(page.locator("#protocol-card")).to_contain_text("Stopped")


@pytest.mark.slow
@pytest.mark.parametrize("tab", ["rounds", "adherence", "history"])
def test_a_list_takes_no_more_queries_as_it_grows(client, viewer, base, protocol, agent, tab):
    client.force_login(viewer)

    def queries_after(keys):
        for key in keys:
            protocol(text=key, rounds={})
            agent.send(start(model="m"), session=key)
            agent.send(message("findings: 1"), STOP, session=key)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"{base}/{tab}/").status_code == 200
        return len(queries)

    assert queries_after("a") == queries_after("bcd")
