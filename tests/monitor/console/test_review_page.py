import pytest
from playwright.sync_api import expect

from monitor.models import Reflection
from tests.support.events import FAILING, LOOP, message, prompt


@pytest.fixture(autouse=True)
def reviewed(api):
    api.ok("PATCH", "/project", {"mode": "review"})


def test_an_edit_reaches_the_agent_once_and_leaves_every_queue(visit, operator, admin, agent):
    first, second = visit(operator, "/review/"), visit(admin, "/review/")
    assert agent.told(prompt("Ship it"), *LOOP) == []
    expect(second.locator(".case .calls li")).to_have_count(3)
    expect(second).to_have_title("(1) Review · Cogneti")
    second.get_by_label("What the agent will be told").fill("My own idea")

    box = first.get_by_label("What the agent will be told")
    box.fill("Start the ")
    agent.send(FAILING)
    expect(first.locator(".case .calls li")).to_have_count(4)
    first.keyboard.type("database.")
    first.get_by_role("button", name="Approve").click()

    expect(second.get_by_text("Nothing waits for review")).to_be_visible()
    expect(second.locator(".stranded")).to_contain_text("operator has already approved")
    assert [agent.told(message("Hm")) for _ in range(2)] == [["Start the database."], []]


def test_the_queue_is_cleared_by_keyboard_alone(visit, operator, agent):
    for key in "abcd":
        agent.send(*LOOP, session=key)
    page = visit(operator, "/review/")
    cases = [page.locator(f"#case-{each.pk}") for each in Reflection.objects.order_by("pk")]

    for keys, following in (("ja", 2), ("d", 3), ("m", 0)):
        page.keyboard.type(keys)
        expect(cases[following]).to_be_focused()
    page.keyboard.type("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("and mind j, a and d")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()

    a, b, c, d = Reflection.objects.order_by("pk")
    assert (a.injection.text, b.was_edited) == ("and mind j, a and d", False)
    assert [each.injection.status for each in (a, b, c, d)] == ["queued"] * 2 + ["dismissed"] * 2
    assert (c.session.muted, d.session.muted) == ([], ["repeat"])


def test_a_message_shows_as_queued_and_then_delivered(visit, operator, agent, project):
    agent.send(FAILING)
    page = visit(operator, project.sessions.get().get_absolute_url())
    page.get_by_label("Message the agent").fill("Skip the docs.")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#told")).to_contain_text("Queued")
    expect(page.get_by_label("Message the agent")).to_be_empty()

    [sent] = agent.send(message("Hm"), ack=[])["inject"]
    agent.send(ack=[sent["id"]])
    expect(page.locator("#told")).to_contain_text("Delivered")
