import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.memory.facts.repos import HTTPX, WITHOUT_HTTPX, served
from tests.support.events import edit, read, shell, start


def test_a_fact_retracted_in_the_browser_is_corrected_in_its_readers_next_reply(
    visit, repo, project, agent, operator
):
    agent.send(start(title="Fix the checkout"), edit("before.py", "a", "b"))
    agent.post("/facts", HTTPX)
    served(agent, "session=s1")
    agent.send(edit("shop/after.py", "a", "b"))

    page = visit(operator, f"/projects/{project.pk}/facts/")
    page.get_by_role("link", name=HTTPX["text"]).click()
    expect(page.locator("#fact-evidence")).to_contain_text("shop/gateway.py:3")
    page.get_by_label("Reason").fill("It goes through the proxy")
    page.get_by_role("button", name="Retract").click()
    expect(page.get_by_role("heading", name="Receipt")).to_be_visible()

    [correction] = agent.send(read("a.py"))["inject"]
    assert correction["source"] == "fact"
    assert HTTPX["text"] in correction["text"]
    assert "It goes through the proxy" in correction["text"]
    readers = page.locator("#fact-readers")
    expect(readers).to_contain_text("Fix the checkout")
    expect(readers.locator("code")).to_have_text(["shop/after.py"])

    page.get_by_label("Reason").fill("The proxy is gone")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#fact-head")).to_contain_text("Verified")


def test_the_list_is_live_and_keeps_what_is_chosen_for_bulk_retraction(
    visit, repo, project, agent, operator
):
    chosen = [agent.post("/facts", {"text": text})["id"] for text in ("Alpha", "Beta")]
    agent.post("/facts", HTTPX)
    page = visit(operator, f"/projects/{project.pk}/facts/")
    for fact in chosen:
        page.get_by_label(f"Choose fact {fact}", exact=True).check()
    repo.commit(WITHOUT_HTTPX)
    expect(page.locator("#fact-list")).to_contain_text("Refuted")
    page.wait_for_function("() => document.getElementById('fact-chart').data?.[2].y.at(-1) === 1")
    page.get_by_label("Reason").fill("Made up")
    page.get_by_role("button", name="Retract").click()
    expect(page.locator("#fact-list .badge")).to_have_text(["Refuted", "Retracted", "Retracted"])


def test_an_operator_adds_a_decision_and_edits_its_anchors(visit, repo, project, operator):
    page = visit(operator, f"/projects/{project.pk}/facts/new/")
    page.get_by_label("Fact", exact=True).fill("charge is defined")
    page.get_by_label("Section").select_option("Decisions")
    page.get_by_label("Context").fill("Audits were slow")
    page.get_by_role("button", name="Add and verify").click()
    page.get_by_text("Edit the anchors").click()
    page.get_by_label("Kind").first.select_option("symbol")
    page.get_by_label("Value").first.fill("charge")
    page.get_by_role("button", name="Save and verify").click()
    expect(page.locator("#fact-head")).to_contain_text("Verified")
    expect(page.get_by_text("Audits were slow")).to_be_visible()


@pytest.mark.slow
def test_the_list_filters_in_a_fixed_number_of_queries(
    project, agent, viewer, client, django_assert_max_num_queries
):
    for number in range(20):
        fact = agent.post("/facts", {"text": f"Кэш номер {number}"})["id"]
        agent.post(f"/facts/{fact}/retract", {"reason": "Нет"})
    agent.post("/facts", {"text": "Кэш общий"})
    client.force_login(viewer)
    with django_assert_max_num_queries(14):
        page = client.get(f"/projects/{project.pk}/facts/", {"q": "КЭШ", "status": "retracted"})
    assert len(page.context["page"].items) == 20


def test_adding_a_known_fact_keeps_its_details(client, project, operator):
    client.force_login(operator)
    for details in ({"context": "One store"}, {"consequences": "No Redis"}):
        fact = {"text": "We keep queues in Postgres", "section": "adrs", **details}
        client.post(reverse("facts:add", args=[project.pk]), fact)
    assert project.facts.get().details == {"context": "One store", "consequences": "No Redis"}


def test_a_stale_line_shows_live_with_its_failed_calls_and_a_patch(
    visit, repo, project, agent, viewer
):
    missed = shell("python scripts/once.py", "scripts/once.py: No such file", ok=False)
    page = visit(viewer, reverse("facts:instructions", args=[project.pk]))
    expect(page.locator("#instructions .empty")).to_be_visible()
    repo.commit({"CLAUDE.md": "Fill it with `scripts/once.py` <b>now</b>.\n"})
    repo.git("mv", "scripts/once.py", "scripts/fill.py")
    repo.commit({})
    added = page.locator("#instructions pre .added").last
    expect(added).to_contain_text("+Fill it with `scripts/fill.py` <b>")
    expect(page.locator("#instructions .badge")).to_have_text("1 stale")
    agent.send(start(host="claude-code", title="Fill it"), missed)
    page.reload()
    page.get_by_text("1 call in 1 session failed on it").click()
    page.get_by_role("link", name="Fill it, step 1").click()
    expect(page.locator("#footprint")).to_contain_text("Fact 1 text")


def test_the_instructions_of_a_project_with_no_repository_lead_to_naming_one(
    client, project, admin
):
    client.force_login(admin)
    assert "Name one." in client.get(reverse("facts:instructions", args=[project.pk])).text
