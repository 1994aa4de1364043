import csv
from codecs import BOM_UTF8
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from monitor.cleaning import clean_event
from monitor.models import Injection
from monitor.trajectories.importing import events_import
from tests.support import events as ev


def table(response):
    rows = csv.reader(response.content.decode("utf-8-sig").splitlines())
    return {tuple(row[:3]): row[3] for row in rows}


@pytest.mark.parametrize(
    ("query", "fired"),
    [("since=2025-03-01&until=2025-03-01", 1), ("since=2025-03-02", 0), ("until=2025-02-28", 0)],
)
def test_a_period_takes_in_both_of_its_days(query, fired, agent, api):
    agent.send(*ev.LOOP)
    Injection.objects.update(created_at=datetime(2025, 3, 1, 23, 59, tzinfo=UTC))
    assert api.get(f"/evidence?{query}")["chain"]["fired"] == fired


def test_an_imported_firing_belongs_to_the_day_of_its_call(project, api):
    log = [*(call | {"time": "2025-03-01T12:00"} for call in ev.LOOP), ev.END]
    events_import(project=project, events=[clean_event(e | {"session": "log"}) for e in log])
    assert api.get("/evidence?since=2025-03-01&until=2025-03-01")["chain"]["fired"] == 1


@pytest.mark.parametrize("query", ["since=03/04/2025", "since=2025-03-02&until=2025-03-01"])
def test_a_bad_period_is_refused_by_the_api_and_pointed_out_on_the_page(
    query, api, client, viewer, project
):
    assert api.request("GET", f"/evidence?{query}").status_code in (400, 422)
    client.force_login(viewer)
    assert b"notice bad" in client.get(f"/projects/{project.pk}/evidence/?{query}").content
    assert client.get(f"/projects/{project.pk}/evidence/report.csv?{query}").status_code == 400


def test_the_downloads_hold_the_same_report_as_the_api(agent, api, client, viewer, project):
    agent.send(ev.start(model="模型"), *ev.LOOP)
    client.force_login(viewer)
    path = f"/projects/{project.pk}/evidence/report"
    assert client.get(f"{path}.json").json() == api.get("/evidence")
    download = client.get(f"{path}.csv")
    assert download.content == BOM_UTF8 + api.request("GET", "/evidence.csv").content
    figures = table(download)
    assert figures["model", "模型", "injected"] == "1"
    assert figures["estimate", "tokens", "finding"] == "too_little_data"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", '=A1&",;"'])
def test_no_name_becomes_a_formula(name, agent, api):
    agent.send(ev.start(host=name), *ev.LOOP)
    assert ("host", f"'{name}", "fired") in table(api.request("GET", "/evidence.csv"))


def test_an_operator_sets_the_share_follows_a_chain_and_marks_the_outcome(
    visit, operator, project, agent, api
):
    agent.send(*ev.LOOP)
    page = visit(operator, project.sessions.get().get_absolute_url())
    expect(page.locator("#told")).to_contain_text("No call has followed yet")
    agent.send(*ev.healthy(6))
    expect(page.locator(".chain li")).to_have_text(["Fired", "Injected", "Changed", "Improved"])
    page.get_by_role("button", name="Mark as failure").click()
    expect(page.locator(".chain")).to_contain_text("Not improved")

    page.get_by_role("link", name="Evidence").click()
    expect(page.locator("#changed")).to_contain_text("100% of injected")
    page.get_by_label("Hold out").fill("12.5")
    agent.send(*ev.LOOP, session="another")
    expect(page.locator("#changed")).to_contain_text("50% of injected")
    page.keyboard.press("Enter")
    expect(page.locator(".estimate").first).to_contain_text("About 80 more sessions")
    assert api.get("/project")["holdout"] == 0.125
