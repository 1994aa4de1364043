import pytest

from monitor.models import AuditEntry
from monitor.oversight.settings import project_update
from tests.monitor.calibration.history import TWICE, calibrated, store_near_misses

OWN = {"coder": {"cooldown": 7, "error_limit": 7}, "orchestrator": {"wait_limit": 50}}


@pytest.fixture
def path(project):
    project_update(project=project, changes={"thresholds": OWN})
    store_near_misses(project)
    return f"/calibrations/{calibrated(project).pk}"


def thresholds(project):
    project.refresh_from_db()
    return project.thresholds


def edit(project, **values):
    edited = thresholds(project) | {"coder": project.thresholds["coder"] | values}
    project_update(project=project, changes={"thresholds": edited})


def test_applying_changes_what_agents_are_told_until_it_is_rolled_back(project, api, path):
    assert api.post(f"{path}/apply")["applied"] == "retry_limit=2"
    assert api.told(*TWICE, session="after")

    assert api.post(f"{path}/rollback") == {"kept": []}
    assert not api.told(*TWICE, session="later")
    assert thresholds(project) == OWN
    entries = AuditEntry.objects.filter(subject__startswith="calibration").order_by("pk")
    assert list(entries.values_list("action", "detail")) == [
        ("applied", "retry_limit: 3 → 2"),
        ("rolled back", "retry_limit: 2 → 3"),
    ]


def test_rolling_back_keeps_what_was_edited_since_and_says_so(project, api, path):
    api.post(f"{path}/apply", {"candidate": "all earlier"})
    edit(project, retry_limit=9, cooldown=11)

    assert api.post(f"{path}/rollback") == {"kept": ["retry_limit"]}
    assert thresholds(project)["coder"] == {"cooldown": 11, "error_limit": 7, "retry_limit": 9}


def test_applying_is_refused_after_an_edit_that_the_replay_did_not_see(project, api, path):
    edit(project, retry_limit=9)

    refusal = api.request("POST", f"{path}/apply", {})
    assert refusal.status_code == 409
    assert "retry_limit: 3 → 9" in refusal.json()["detail"]


def test_neither_can_be_done_twice_nor_with_an_unknown_candidate(api, path):
    assert api.request("POST", f"{path}/apply", {"candidate": "\0"}).status_code == 400
    actions = ("apply", "apply", "rollback", "rollback")

    statuses = [api.request("POST", f"{path}/{action}", {}).status_code for action in actions]
    assert statuses == [200, 409, 200, 409]


def test_a_report_can_be_read_for_another_budget(api, path):
    assert api.get(f"{path}?budget=0.2")["report"]["budget"] == 0.2
    assert api.get(path)["report"]["budget"] == 0.05
    assert api.request("GET", f"{path}?budget=2").status_code == 422


def test_the_page_shows_the_applied_thresholds_figures(project, api, path, client, operator):
    api.post(f"{path}/apply")
    client.force_login(operator)
    page = " ".join(client.get(project.calibrations.get().get_absolute_url()).text.split())
    assert "Stagnation caught</dt><dd>100%" in page
    assert "before 0%" in page
    assert "<b>current</b>" not in page


def test_the_later_of_two_is_rolled_back_first(project, api, path):
    api.post(f"{path}/apply")
    later = calibrated(project)
    api.post(f"/calibrations/{later.pk}/apply", {"candidate": "built-in"})

    assert api.request("POST", f"{path}/rollback", {}).status_code == 409
    for each in (f"/calibrations/{later.pk}", path):
        api.post(f"{each}/rollback")
    assert thresholds(project) == OWN
