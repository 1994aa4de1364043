import re

import pytest
from django.test import Client
from playwright.sync_api import expect

from monitor.accounts.access import sign_in_path
from monitor.models import AuditEntry, Project, User
from tests.support.events import FAILING, LOOP
from tests.support.server import cogneti
from tests.support.webhook import Webhook


@pytest.fixture
def post(client, admin, project):
    client.force_login(admin)
    root = f"/projects/{project.pk}/settings/"
    return lambda path, data=None: client.post(
        path if path[:1] == "/" else root + path, data, follow=True
    )


def test_a_token_is_shown_once_and_stops_working_when_revoked(post, client, project):
    page = post("tokens/", {"name": "ci", "role": "viewer"})
    secret = re.search(r"cgn_[\w-]{40,}", page.text)[0]
    reader = Client(headers={"Authorization": f"Bearer {secret}"})
    assert reader.get("/api/v1/sessions").status_code == 200
    assert secret not in post(f"tokens/{project.tokens.get().pk}/revoke/").text
    assert reader.get("/api/v1/sessions").status_code == 401
    assert re.search(r"boss</b>.*revoked.*token ci", client.get("/audit/").text)


def test_thresholds_and_wording_change_the_next_reflection(post, agent):
    agent.send(FAILING)
    post("thresholds/", {"coder-retry_limit": 5})
    post("wording/", {"repeat": "Read RUNBOOK.md {first}."})
    assert agent.told(*LOOP) == []
    assert "Read RUNBOOK.md {first}." in agent.told(FAILING)[0]


@pytest.mark.parametrize(
    "change", [{"coder-cooldown": 0}, {"coder-health_threshold": 99}, {"coder-wait_cost": "nan"}]
)
def test_a_bad_threshold_is_shown_and_saves_nothing(post, change):
    assert "errorlist" in post("thresholds/", change | {"orchestrator-cooldown": 9}).text
    assert Project.objects.get().thresholds == {}


def test_a_change_is_audited_with_its_old_and_new_value(post):
    numbers = {
        "review_seconds": 300,
        "waiting_minutes": 5,
        "silent_minutes": 10,
        "abandon_minutes": 360,
    }
    post("", {"mode": "review", "on_timeout": "send", **numbers})
    entry = AuditEntry.objects.last()
    assert (entry.actor, entry.detail) == ("boss", "mode: auto → review")


@pytest.mark.slow
def test_a_target_is_checked_tested_edited_and_removed(post, project):
    fields = {"name": "team", "kinds": ["silent"]}
    assert "Apprise cannot use" in post("alerts/", fields | {"url": "nonsense"}).text
    with Webhook(failures=1) as webhook:
        post("alerts/", fields | {"url": webhook.url})
        path = f"alerts/{project.alert_targets.get().pk}/"
        post(path, fields | {"name": "on call", "url": ""})
        assert "did not reach on call" in post(f"{path}test/").text
        assert "The test reached on call" in post(f"{path}test/").text
    assert len(webhook.received) == 1
    assert "No targets yet" in post(path, {"delete": 1}).text


def test_a_session_has_settings_of_its_own(post, api, project):
    api.send(FAILING)
    page = project.sessions.get().get_absolute_url()
    post(f"{page}settings/", {"mode": "shadow", "muted": ["cycle"], "token_budget": 5})
    assert api.get("/sessions/s1")["mode"] == "shadow"
    assert "Token budget: Ensure" in post(f"{page}settings/", {"token_budget": 0}).text
    assert project.sessions.values_list("muted", "token_budget").get() == (["cycle"], 5)


@pytest.mark.slow
def test_a_new_user_signs_in_by_link_and_sees_only_their_project(post, project, other_project):
    page = post(
        "/admin/users/", {"username": "newcomer", "role": "viewer", "projects": [project.pk]}
    )
    newcomer = Client()
    fleet = newcomer.post(re.search(r"/login/[^<\s]+", page.text)[0], follow=True)
    assert fleet.context["projects"] == [project]
    newcomer.post("/password/", dict.fromkeys(["new_password1", "new_password2"], "a long phrase"))
    assert User.objects.get(username="newcomer").check_password("a long phrase")


def test_the_last_admin_cannot_be_demoted(post, admin):
    assert (
        "only admin" in post(f"/admin/users/{admin.pk}/", {"role": "viewer", "is_active": 1}).text
    )
    assert User.objects.get(pk=admin.pk).is_admin


def test_a_project_name_is_unique_in_any_case(post):
    assert "already exists" in post("/admin/projects/", {"name": "SHOP"}).text


def test_a_user_made_on_the_command_line_signs_in_at_the_form(server, new_page):
    cogneti(
        "user", "create", "dev", "--role", "viewer", "--password-stdin", input="пароль подлиннее\n"
    )
    page = new_page()
    page.goto(f"{server.url}/costs/")
    page.fill("[name=username]", "dev")
    page.fill("[name=password]", "пароль подлиннее")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Cost · Cogneti")


def test_a_link_for_a_lost_password_leads_to_setting_one(client, viewer):
    viewer.set_password("the lost one")
    viewer.save()
    page = client.post(sign_in_path(viewer), follow=True)
    assert list(page.context["form"].fields) == ["new_password1", "new_password2"]
