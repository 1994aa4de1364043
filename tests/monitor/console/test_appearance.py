"""What must hold on every page of every area, filled with hostile text."""

import pytest
from playwright.sync_api import expect

from tests.access.rules import MARKED, monitor
from tests.access.table import AREAS, RULES, fill

FAULTS = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const wordless = (each) => !each.textContent.trim();
  const nameless = (each) => !each.labels?.length && !each.ariaLabel && wordless(each);
  const controls = all("main :is(a, button, select, textarea, input:not([type=hidden]))");
  const cutOff = (each) => each.getBoundingClientRect().right > innerWidth;
  return [
    document.documentElement.scrollWidth > innerWidth && "it scrolls sideways",
    all("img[src=x]").length && "text became markup",
    all(".badge").some(wordless) && "a badge has no word",
    ...all("main button").filter(cutOff).map((each) => `cut off: ${each.textContent}`),
    ...controls.filter(nameless).map((each) => `no name: ${each.outerHTML}`),
  ].filter(Boolean);
}"""
BACKGROUND = "getComputedStyle(document.body).backgroundColor"


@pytest.mark.parametrize("area", AREAS, ids=lambda area: area.__name__.rpartition(".")[2])
def test_every_page_fits_a_phone_names_its_controls_and_shows_text_as_text(
    area, visit, admin, project, agent
):
    values = {"project": project.pk} | area.populate(project, agent)
    page = visit(admin, viewport={"width": 360, "height": 740})
    faults = []
    for route in area.RULES:
        method, path = route.split()
        if method == "GET" and path.endswith("/") and "admin" in RULES[route][1].allowed:
            url = f"{fill(path, values)}?{RULES[route][1].query}"
            if "html" in page.request.get(url).headers["content-type"]:
                page.goto(url)
                faults += [f"{path}: {fault}" for fault in page.evaluate(FAULTS)]
    assert faults == []


def test_markup_is_text_in_chart_labels(visit, viewer, project, agent):
    session = monitor.populate(project, agent)["session"]
    agent.send({"type": "usage", "input_tokens": 5, "output_tokens": 1, "model": "<b>m</b>"})
    page = visit(viewer, f"/sessions/{session}/charts/")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKED)
    page.locator("#health-chart .point").hover(force=True)
    expect(page.locator("#health-chart .hovertext")).to_contain_text("‹img src=x")

    page.goto("/costs/")
    expect(page.locator(".legendtext", has_text="<b>m</b>")).to_be_visible()
    expect(page.locator(".legendtext", has_text=MARKED)).to_be_visible()


def test_the_theme_follows_the_system_until_one_is_chosen(visit, viewer):
    page = visit(viewer, color_scheme="dark")
    dark = page.evaluate(BACKGROUND)
    page.get_by_label("Theme").select_option("light")
    page.reload()
    light = page.evaluate(BACKGROUND)
    page.get_by_label("Theme").select_option("system")
    assert page.evaluate(BACKGROUND) == dark != light


def test_the_fleet_works_by_keyboard(visit, viewer, project, agent):
    monitor.populate(project, agent)
    page = visit(viewer)
    page.keyboard.type("/img\n")
    expect(page).to_have_url("/?q=img")
    expect(page.locator("#connection")).to_have_text("Live")
    page.keyboard.type("j\n")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKED)
