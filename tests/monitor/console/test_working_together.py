"""Two people in two browsers, each doing what would spoil the other's work."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from memory.changelog import Author
from memory.lens.entries import entry_prune
from monitor.accounts.projects import project_create
from monitor.models import Injection, Reflection
from monitor.protocol.versions import protocol_current
from tests.memory.lens.test_leaving import add
from tests.support.events import LOOP, prompt, start, usage
from tests.support.programs import eventually


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def select(page, selector):
    page.evaluate(
        "each => getSelection().selectAllChildren(document.querySelector(each))", selector
    )


def test_keys_act_only_on_what_was_chosen(visit, operator, admin, agent, api):
    api.ok("PATCH", "/project", {"mode": "review"})
    for key in "abcd":
        agent.send(*LOOP, session=key)
    mine, theirs = visit(operator, "/review/"), visit(admin, "/review/")
    mine.keyboard.type("e")
    mine.keyboard.press("Control+a")
    mine.keyboard.type("Try ")
    theirs.keyboard.type("d")
    expect(mine.locator(".case")).to_have_count(3)
    mine.keyboard.type("just admit jam")

    expect(mine.get_by_label("Your draft")).to_have_value("Try just admit jam")
    expect(mine.locator(".stranded")).to_contain_text("boss has already dismissed this reflection")

    theirs.keyboard.type("jdd", delay=300)
    expect(theirs.locator(".case")).to_have_count(2)
    statuses = Reflection.objects.order_by("pk").values_list("injection__status", flat=True)
    assert list(statuses) == ["dismissed", "pending", "dismissed", "pending"]

    pending, soon = Injection.objects.filter(status="pending"), timedelta(seconds=60)
    pending.update(expires_at=timezone.now() + soon)
    theirs.keyboard.type("eMore")
    held = eventually(pending.filter(expires_at__gt=timezone.now() + soon).first)
    pending.filter(pk=held.pk).update(expires_at=timezone.now())
    expect(theirs.locator(".stranded")).to_contain_text("as proposed. Nobody reviewed it in time")


def test_a_stale_form_changes_only_what_its_user_changed(visit, operator, admin, project):
    project.retention_days, project.muted = 7, ["cycle"]
    project.save()
    url = f"/projects/{project.pk}/settings/"
    mine, theirs = visit(operator, url), visit(admin, url)
    theirs.locator("[name=retention_days]").fill("")
    theirs.locator("[name=mode]").select_option("review")
    theirs.locator("[name=muted][value=repeat]").check()
    press(theirs, "Save")
    mine.locator("[name=token_budget]").fill("2500000")
    mine.locator("[name=muted][value=cycle]").uncheck()
    press(mine, "Save")

    project.refresh_from_db()
    assert (project.retention_days, project.mode) == (None, "review")
    assert (project.token_budget, project.muted) == (2_500_000, ["repeat"])


def test_a_form_runs_once_and_keeps_what_was_typed(visit, operator, admin, project, agent):
    url = f"/projects/{project.pk}/settings/tokens/"
    mine, theirs = visit(operator, url), visit(admin, url)
    for page in (mine, theirs):
        page.get_by_label("Name").fill("laptop")
        page.get_by_role("button", name="Create token").dblclick()
        expect(page.locator("#secret")).to_be_visible()
        page.reload()
    assert project.tokens.filter(name="laptop").count() == 2

    mine.goto(f"/projects/{project.pk}/lens/")
    mine.get_by_label("A new question").fill("Why are builds slow?")
    press(mine, "Ask")
    theirs.goto(mine.url)
    for page in (mine, theirs):
        page.get_by_text("Update").click()
    mine.get_by_label("Evidence or answer").fill("The cache is cold")
    theirs.get_by_label("Evidence or answer").fill("Not before May")
    mine.keyboard.press("Control+Enter")
    expect(theirs.locator("#board")).to_contain_text("The cache is cold")
    press(theirs, "Park")
    theirs.get_by_role("link", name="Why are builds slow?").click()
    expect(theirs.locator("#history")).to_contain_text("Not before May")

    theirs.get_by_label("Evidence or answer").fill("Warm the cache")
    lesson = add(project, "Warm the cache")
    entry_prune(project=project, key=lesson.key, by=Author(operator))
    press(theirs, "Resolve")
    expect(theirs.get_by_text("which is pruned")).to_be_visible()
    expect(theirs.get_by_label("Evidence or answer")).to_have_value("Warm the cache")

    mine.goto(add(project, "Pin the compiler").get_absolute_url())
    mine.get_by_label("What happened").fill("It broke the build")
    mine.keyboard.press("Control+Enter")
    expect(mine.locator("#toasts")).to_contain_text("Choose one of the buttons")
    mine.keyboard.press("Tab")
    mine.keyboard.press("Control+Enter")
    expect(mine.locator("#history li").first).to_contain_text("Weakened")
    expect(mine.locator("#history li").first).to_contain_text("It broke the build")

    agent.send(start())
    mine.goto(project.sessions.get().get_absolute_url())
    for _ in range(2):
        mine.get_by_label("Message the agent").fill("Go on.")
        mine.keyboard.press("Control+Enter")
        expect(mine.locator(".composer:not(.htmx-settling) textarea")).to_have_value("")
    expect(mine.locator("#told").get_by_text("Go on.")).to_have_count(2)
    mine.route("**/messages/", lambda route: route.abort())
    mine.get_by_label("Message the agent").fill("Skip the docs.")
    mine.keyboard.press("Control+Enter")
    expect(mine.locator("#toasts")).to_contain_text("Not sent")
    expect(mine.get_by_label("Message the agent")).to_have_value("Skip the docs.")


def test_pages_stay_live_and_keep_selection_and_typing(visit, operator, admin, project, agent):
    spare = project_create(name="spare")
    operator.projects.add(spare)
    mine, theirs = visit(operator), visit(admin, "/costs/")
    select(mine, "#fleet pre")
    agent.send(prompt("Ship the release"))
    expect(mine.get_by_role("link", name="Ship the release")).to_be_visible(timeout=10_000)

    mine.get_by_role("link", name="Ship the release").click()
    mine.get_by_label("Message the agent").fill("Half a thought")
    select(mine, "h1")
    agent.send(start(parent="s1"), usage(1_000_000, model="claude-sonnet-4-5"), session="child")
    expect(mine.locator("#summary")).to_contain_text("with subagents")
    assert mine.evaluate("getSelection().toString()").strip() == "Ship the release"
    expect(theirs.locator("#costs")).to_contain_text("claude-sonnet-4-5")

    theirs.goto(f"/projects/{spare.pk}/delete/")
    theirs.get_by_label("Type the project's name").fill("spare")
    press(theirs, "Delete for good")
    expect(mine.locator("#project option")).to_have_text(["shop"])
    expect(mine.get_by_label("Message the agent")).to_have_value("Half a thought")
    expect(theirs.get_by_text("spare is deleted.")).to_be_visible()

    theirs.goto("/password/")
    for box in theirs.locator("[type=password]").all():
        box.fill("a long enough password")
    theirs.keyboard.press("Enter")
    expect(theirs.get_by_text("Your password is set.")).to_be_visible()


def test_the_editor_leaves_a_colleagues_rules_as_they_are(visit, operator, admin, project):
    url = f"/projects/{project.pk}/protocol/"
    theirs = visit(admin, url)
    theirs.get_by_role("button", name="Add a rule").click()
    theirs.get_by_label("Rule, as the agent reads it").fill("Remove nothing")
    theirs.get_by_label("Pattern").fill("^rm ")
    theirs.get_by_label("Allowed scope").fill(r"src/*.{js,ts}, docs/a\,b.md")
    press(theirs, "Save")
    mine = visit(operator, url)
    press(mine, "Save")

    spec = protocol_current(project.pk).spec
    assert (spec.rules[0].pattern, spec.scope) == ("^rm ", ("src/*.{js,ts}", "docs/a,b.md"))
    expect(mine.get_by_text("Nothing has changed.")).to_be_visible()
