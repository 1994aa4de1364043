import re

import pytest
from django.test import Client
from django.urls import reverse

from monitor.accounts.access import sign_in_path, token_find, token_revoke
from monitor.cleaning import clean_event
from monitor.ingest import events_ingest
from monitor.models import AuditEntry, Origin

START = {"type": "session_start"}


def signs_in(link):
    browser = Client()
    browser.post(link)
    return browser.get("/").status_code == 200


@pytest.fixture
def change(admin, project):
    boss = Client()
    boss.force_login(admin)

    def post(user, **fields):
        form = {"role": user.role, "projects": [project.pk], "is_active": "on"} | fields
        assert boss.post(reverse("admin-user", args=[user.pk]), form).status_code == 302

    return post


def test_only_the_button_spends_a_link_and_both_ends_are_audited(viewer, client):
    link = sign_in_path(viewer)
    assert "<button" in client.get(link).text
    assert client.get("/").status_code == 302
    assert (signs_in(link), signs_in(link)) == (True, False)
    actions = set(AuditEntry.objects.values_list("actor", "action"))
    assert {
        ("the command line", "made a sign-in link for"),
        ("viewer", "signed in by a link"),
    } < actions


def test_a_new_link_or_password_voids_older_links(viewer, client):
    client.force_login(viewer)
    first, second = sign_in_path(viewer), sign_in_path(viewer)
    assert not signs_in(first)
    client.post(
        reverse("password"), dict.fromkeys(["new_password1", "new_password2"], "a long new one")
    )
    assert not signs_in(second)
    viewer.refresh_from_db()
    assert signs_in(sign_in_path(viewer))


def test_a_deactivation_ends_browsers_and_links_for_good(viewer, client, change):
    client.force_login(viewer)
    link = sign_in_path(viewer)
    change(viewer, is_active="")
    change(viewer)
    assert client.get("/").status_code == 302
    assert not signs_in(link)
    viewer.refresh_from_db()
    assert signs_in(sign_in_path(viewer))


@pytest.mark.parametrize("loss", [{"is_active": ""}, {"role": "viewer"}, {"projects": []}])
def test_a_token_loses_its_operator_rights_with_its_maker(operator, project, client, change, loss):
    client.force_login(operator)
    page = reverse("settings-tokens", args=[project.pk])
    made = client.post(page, {"name": "ci", "role": "operator"}).text
    assert "by operator" in made
    assert "No record" in made
    secret = re.search(r"cgn_[\w-]{30,}", made)[0]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.patch("/api/v1/project", {}, "application/json").status_code == 200
    assert "No record" not in client.get(page).text
    change(operator, **loss)
    change(operator)
    assert script.patch("/api/v1/project", {}, "application/json").status_code == 403
    assert script.get("/api/v1/hooks/connection").status_code == 200


def test_a_message_goes_to_the_sessions_own_token_and_then_to_its_replacement(api, agent, api_as):
    other = api_as("agent")
    agent.send(START)
    message = api.post("/sessions/s1/messages", {"text": "Use staging"})
    assert other.told(START) == []
    assert agent.told(START, ack=[]) == ["Use staging"]
    assert other.told(START, ack=[message["id"]]) == []
    token_revoke(token=token_find(agent.token), actor="test")
    assert other.told(START, ack=[]) == ["Use staging"]
    assert api_as("agent").told(START, ack=[]) == []


def test_a_token_goes_on_with_the_sessions_of_those_it_replaced(api, agent, api_as, other_project):
    second, third, other = (api_as("agent") for _ in range(3))
    for session in ("s1", "on another laptop"):
        agent.send(START, session=session)
        api.post(f"/sessions/{session}/messages", {"text": "Use staging"})
    for new, old in (second, agent), (third, second):
        assert new.post("/hooks/predecessor", {"token": old.token})["known"]
    for guess in (agent.token[:10], api_as("agent", other_project).token):
        assert not other.post("/hooks/predecessor", {"token": guess})["known"]
    assert other.told(START) == []
    assert third.told(START) == ["Use staging"]
    assert agent.told(START, session="on another laptop") == ["Use staging"]


def test_an_imported_session_goes_to_the_first_token_that_reports_it(api, agent, api_as, project):
    events = [clean_event({"session": "s1", **START})]
    events_ingest(project=project, events=events, origin=Origin.IMPORT)
    agent.send({"type": "prompt", "text": "Go on"})
    api.post("/sessions/s1/messages", {"text": "Use staging"})
    assert api_as("agent").told(START) == []
    assert agent.told(START) == ["Use staging"]
