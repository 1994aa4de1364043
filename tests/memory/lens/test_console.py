import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from memory.lens.models import Entry, Settings
from memory.lens.proposals import proposals_consolidate
from monitor.models import AuditEntry
from tests.support.events import LOOP, message, start


@pytest.fixture
def home(project):
    return f"/projects/{project.pk}/lens/"


@pytest.fixture
def console(client, operator):
    client.force_login(operator)
    return client


def update(page, stage, button, text=""):
    column = page.locator(f"#stage-{stage}")
    column.get_by_text("Update").click()
    column.get_by_label("Evidence or answer").fill(text)
    with page.expect_navigation():
        column.get_by_role("button", name=button).click()


def test_a_curiosity_goes_from_birth_to_a_new_sessions_first_reply(visit, operator, agent, home):
    page = visit(operator, home)
    page.get_by_label("A new question").fill("Why are Monday builds slower?")
    page.keyboard.press("Enter")
    update(page, "born", "Add evidence", "Both slow runs had an empty cache")
    update(page, "active", "Park")
    update(page, "dormant", "Revive")
    update(page, "active", "Add evidence", "The cache expires after two days")
    expect(page.locator("#stage-evolving li")).to_have_count(2)
    update(page, "evolving", "Resolve", "When a build is slow, check the cache first")
    expect(page.locator("#stage-resolved")).to_contain_text("check the cache first")

    [lens] = agent.told(start(), session="brand new")

    assert "Apply this: “When a build is slow, check the cache first”" in lens
    assert "Monday" not in lens
    page.get_by_role("link", name="Compiled").click()
    assert page.locator("#lens-text").text_content() == lens


def test_the_board_moves_live_and_keeps_what_is_being_typed(visit, operator, agent, add, home):
    key = add("Why so slow?", "curiosity")
    page = visit(operator, home)
    page.get_by_text("Update").click()
    page.get_by_label("Evidence or answer").fill("Half a thought")
    page.get_by_role("heading", name="Lens").click()
    agent.post(f"/lens/entries/{key}/evolve", {"text": "A cold cache"})
    expect(page.locator("#stage-active")).to_contain_text("A cold cache")
    expect(page.get_by_label("Evidence or answer")).to_have_value("Half a thought")


def test_an_entry_shows_its_strength_and_a_forecast_that_pinning_levels(
    visit, operator, add, wait, home
):
    key = add("Read the diff", confidence=0.8)
    wait(days=7)
    page = visit(operator, f"{home}entries/{key}/")
    ends = "document.getElementById('strength-chart').data.slice(0, 2).map(line => line.y.at(-1))"
    expect(page.locator("#strength-chart .point")).to_have_count(1)
    now, later = page.evaluate(ends)
    assert (round(now, 2), later < 0.15) == (0.4, True)
    page.get_by_role("button", name="Pin").click()
    expect(page.locator("#strength-chart .point")).to_have_count(2)
    assert page.evaluate(ends) == [now, now]
    assert AuditEntry.objects.filter(actor="operator", action="pinned").exists()


def test_an_operator_accepts_a_proposal_in_their_own_words(console, project, agent):
    for session in "abc":
        agent.send(*LOOP, session=session)
    proposals_consolidate(project=project)
    inbox = f"/projects/{project.pk}/proposals/"
    [proposal] = console.get(inbox).context["page"].items
    console.post(f"{inbox}{proposal.pk}/", {"action": "accept", "text": "Read the error"})
    assert "Hold to this: “Read the error”" in agent.get("/lens")["text"]


def test_stated_confidence_is_set_against_outcomes(console, add, home):
    for number, (confidence, action) in enumerate(
        [(0.9, "strengthen"), (1, "weaken"), (0.6, "strengthen"), (None, "weaken"), (0.9, "")]
    ):
        key = add(f"Decision {number}", "decision", confidence=confidence)
        console.post(f"{home}entries/{key}/act/", {"action": action})
    context = console.get(f"{home}decisions/").context
    assert context["calibration"].bands == [(1, 0.6, 1), (2, 0.95, 0.5)]
    assert context["to_check"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", ["Never rebase", "Always rebase", "Old"]),
        ("status=conflicting", ["Never rebase", "Always rebase"]),
        ("status=faded", ["Old"]),
        ("status=born", ["Why?"]),
        ("q=ALWAYS&kind=perception", ["Always rebase"]),
        ("q=%00&status=odd&page=x&kind=curiosity", ["Why?"]),
    ],
)
def test_entries_are_filtered(console, add, home, query, found):
    add("Old", confidence=0.1), add("Always rebase"), add("Never rebase"), add("Why?", "curiosity")
    assert [e.text for e in console.get(f"{home}entries/?{query}").context["page"].items] == found


@pytest.mark.parametrize(("half_life", "saved"), [("3.5", 3.5), ("0", 7), ("nan", 7), ("", 7)])
def test_only_sound_settings_are_saved(console, project, home, half_life, saved):
    form = console.get(f"{home}settings/").context["form"]
    values = {name: value for name, value in form.initial.items() if value}
    console.post(f"{home}settings/", values | {"half_life_days": half_life})
    assert Settings.of(project).half_life_days == saved


def test_a_sessions_page_lists_what_it_was_shown(console, project, agent, add):
    add("Read the diff")
    agent.send(start())
    add("Added later")
    page = console.get(project.sessions.get().get_absolute_url()).text
    card = page[page.index('id="lens-shown"') :]
    assert ("Read the diff" in card, "Added later" in card) == (True, False)


@pytest.mark.slow
def test_no_page_makes_more_queries_for_more_entries(console, agent, add, home):
    def grow(numbers):
        for number in numbers:
            add(f"Always take step {number}"), add(f"Never take step {number}")
            key = add(f"Why {number}?", "curiosity")
            agent.post(f"/lens/entries/{key}/evolve", {"text": "A clue"})
            agent.send(message(f"I decided on plan {number}."), session=str(number))
        with CaptureQueriesContext(connection) as queries:
            for page in ("", "entries/", "compiled/", "decisions/"):
                assert console.get(home + page).status_code == 200
        return len(queries)

    assert grow(range(1)) == grow(range(1, 6))
    assert Entry.objects.count() == 24
