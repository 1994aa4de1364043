import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from memory.skills import tasks
from memory.skills.artifacts import artifact_store
from memory.skills.models import Skill
from tests.memory.skills.examples import ADD, look_up, require_sandbox, submit
from tests.support.events import shell

LISTS = ("", "failures/", "clusters/", "traces/", "artifacts/")


def test_an_operator_watches_a_skill_arrive_and_retires_it(visit, operator, project, agent):
    require_sandbox()
    page = visit(operator, f"/projects/{project.pk}/skills/")
    expect(page.get_by_text("No skills yet")).to_be_visible()
    agent.post("/skills", ADD._asdict())
    page.get_by_role("link", name=ADD.task).click()
    expect(page.get_by_text("3 checks")).to_be_visible()
    page.get_by_label("Reason to retire it").fill("Too simple")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Reason: Too simple")).to_be_visible()
    assert Skill.objects.get().retired_by == "operator"


def test_a_session_leads_to_the_cluster_of_its_error(visit, viewer, project, agent):
    agent.send(shell("make", "Error: no rule", ok=False), shell("./configure"), shell("make"))
    tasks.collect_errors()
    page = visit(viewer, project.sessions.get().get_absolute_url())
    page.locator("aside").get_by_role("link", name="Error: no rule").click()
    expect(page.locator("#remedies")).to_contain_text("bash ./configure")
    expect(page.locator("#cluster-chart .bars")).to_have_count(1)


@pytest.mark.slow
def test_lists_take_as_many_queries_for_many_rows_as_for_one(client, viewer, project):
    def add_rows_and_count_queries(names):
        for name in names:
            submit(project, name, ADD.solution, ADD.tests)
            submit(project, name, f"raise KeyError({name})", ADD.tests)
            look_up(project, name)
            artifact_store(project=project, text=name)
        with CaptureQueriesContext(connection) as queries:
            for page in LISTS:
                assert client.get(f"/projects/{project.pk}/skills/{page}").status_code == 200
        return len(queries)

    client.force_login(viewer)
    assert add_rows_and_count_queries("a") == add_rows_and_count_queries("bcd")


@pytest.mark.parametrize("page", LISTS)
def test_a_mangled_link_still_opens_the_page(client, viewer, project, page):
    client.force_login(viewer)
    response = client.get(f"/projects/{project.pk}/skills/{page}?q=%00&page=-1&outcome=%00")
    assert response.status_code == 200
