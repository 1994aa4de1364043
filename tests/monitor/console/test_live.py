from playwright.sync_api import expect

from monitor import live
from tests.support.events import FAILING, LOOP, healthy, prompt
from tests.support.server import Server, cogneti

LAST_HEALTH = "document.getElementById('health-chart').data?.[0].y.at(-1)"


def test_health_changes_and_a_reflection_appears_with_no_reload(visit, viewer, agent, project):
    fleet = visit(viewer)
    expect(fleet.get_by_text("cogneti connect opencode")).to_be_visible()
    agent.send(prompt("Ship the release"), *healthy(3))
    page = visit(viewer, fleet.get_by_role("link", name="Ship the release").get_attribute("href"))
    expect(page.locator("#health")).to_have_text("100")
    charts = visit(viewer, page.locator("#to-charts").get_attribute("href"))
    for each in (fleet, page):
        each.evaluate("window.neverReloaded = true")
    page.locator("[data-seq='2'] summary b").click()

    agent.send(*LOOP)

    expect(page.locator("#told")).to_contain_text("connection refused")
    expect(page.locator("#health")).not_to_have_text("100")
    expect(page.locator("#summary")).to_contain_text("Stuck")
    expect(charts.locator("#health-chart .point")).to_have_count(1)
    assert charts.evaluate(LAST_HEALTH) < 70
    page.evaluate("document.getElementById('navigation').className = 'old'")
    live.changed(project.pk, "reviews")  # This refreshes the menu, and must leave the rest alone.
    expect(page.locator("#navigation.old")).to_have_count(0)
    expect(page.locator("#entries > [data-seq]")).to_have_count(7)
    expect(page.locator("[data-seq='2'] pre").first).to_be_visible()
    expect(fleet.locator("tbody")).to_contain_text("Stuck")
    assert fleet.evaluate("window.neverReloaded")
    assert page.evaluate("window.neverReloaded")


def test_a_page_shows_a_lost_connection_and_catches_up_after_it(new_page, fresh_home, tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"session": "a", "type": "prompt", "text": "While you were away"}')
    with Server(env=fresh_home) as server:
        page = new_page()
        page.goto(server.sign_in_link)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("#connection")).to_have_text("Live")
    expect(page.get_by_role("alert")).to_contain_text("connection is lost")

    cogneti("import", log, env=fresh_home)
    with server:
        expect(page.get_by_text("While you were away")).to_be_visible()
        expect(page.get_by_role("alert")).to_be_hidden()


def test_dragging_on_a_chart_zooms_and_a_click_opens_the_step(visit, viewer, agent, project):
    agent.send(*healthy(400), FAILING)
    page = visit(viewer, project.sessions.get().get_absolute_url() + "charts/")
    expect(page.locator("#chart-head")).to_contain_text("Sampled")
    box = page.locator("#health-chart .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 60, steps=5)
    page.mouse.up()

    expect(page.locator("#chart-head")).to_contain_text("show all")
    page.reload()
    page.locator("#axes-chart .nsewdrag").hover()
    expect(page.locator("#axes-chart .hoverlayer .legend")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".chosen")).to_be_visible()
    assert 140 < int(page.locator(".chosen .step").inner_text()) < 160


def test_only_unanswered_pings_count_as_a_lost_connection(visit, viewer):
    page = visit(viewer)
    page.clock.install()
    page.reload()
    expect(page.locator("#connection")).to_have_text("Live")
    page.evaluate("""() => {
      WebSocket.prototype.send = () => {};
      WebSocket.prototype.close = () => (window.gaveUp = true);
    }""")

    page.clock.fast_forward(60_000)  # As when drawing a chart holds up a slow machine.
    assert not page.evaluate("window.gaveUp")
    page.clock.run_for(15_000)
    assert page.evaluate("window.gaveUp")
