from threading import Timer

import pytest
from django.utils import timezone

from monitor.alerts.delivery import RETRY_SECONDS, alert_deliver
from monitor.alerts.targets import target_snooze
from monitor.models import Alert, Delivery, Session
from monitor.oversight.settings import session_snooze
from tests.support.events import FAILING, LOOP, healthy, prompt, start
from tests.support.programs import eventually
from tests.support.webhook import Webhook


@pytest.fixture
def reviewed(api):
    api.ok("PATCH", "/project", {"mode": "review"})


@pytest.mark.parametrize("failures", [0, 1])
def test_an_alert_reaches_a_webhook_once(server, reviewed, api, project, failures):
    with Webhook(failures) as webhook:
        project.alert_targets.create(name="team", url=webhook.url)
        api.send(prompt("Tell @everyone <!channel>"), *[FAILING] * 10)
        delivery = eventually(Delivery.objects.filter(status="sent").first)
        alert_deliver(delivery.pk)  # As when the broker hands out a task twice.
    [body] = webhook.received
    assert delivery.attempts == failures + 1
    assert body["title"] == "Cogneti: Review pending in shop"
    assert f"{server.url}/review/" in body["message"]
    assert "@everyone" not in body["message"]
    assert "<!" not in body["message"]


@pytest.mark.slow
def test_a_delivery_that_keeps_failing_is_given_up_and_shown(
    reviewed, api, project, client, operator
):
    with Webhook(failures=99) as webhook:
        project.alert_targets.create(name="team", url=webhook.url)
        api.send(*LOOP)
        for _ in range(10):
            Delivery.objects.update(due_at=timezone.now())
            alert_deliver(Delivery.objects.get().pk)
    assert 99 - webhook.failures == len(RETRY_SECONDS) + 1
    assert Delivery.objects.get().status == "failed"
    client.force_login(operator)
    for path in ("/alerts/", f"/projects/{project.pk}/settings/alerts/"):
        page = client.get(path).text
        assert "error=500" in page
        assert "hook-secret" not in page


@pytest.mark.slow
def test_each_kind_is_raised_once_an_episode(agent):
    for episode in (1, 2):
        for _ in range(45):
            agent.send(FAILING | {"time": f"2026-01-0{episode}T00:00:00Z"})
        agent.send(*healthy(20, first=20 * episode))
        kinds = sorted(Alert.objects.values_list("kind", flat=True))
        assert kinds == ["degraded"] * episode + ["ignored"] * episode


def test_alerts_are_routed_by_owner_and_kind(reviewed, api, project):
    for name, settings in {
        "everyone": {},
        "the owner": {"owner": "Dev-One"},
        "someone else": {"owner": "dev-two"},
        "budgets only": {"kinds": ["budget"]},
    }.items():
        project.alert_targets.create(name=name, url="unusable://", **settings)
    api.send(start(user="dev-one"), *LOOP)
    assert {str(each.target) for each in Delivery.objects.all()} == {"everyone", "the owner"}


def test_a_snoozed_session_or_target_is_sent_nothing(reviewed, api, project):
    target = project.alert_targets.create(name="team", url="unusable://")
    api.send(start(), session="snoozed")
    session_snooze(session=Session.objects.get(), hours=1, actor="someone")
    api.send(*LOOP, session="snoozed")
    for hours in (1, 0):
        target_snooze(target=target, hours=hours, actor="someone")
        api.send(*LOOP, session=f"after {hours}")
    statuses = Delivery.objects.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == ["snoozed", "snoozed", "pending"]


@pytest.mark.slow
def test_a_slow_webhook_gets_one_delivery(reviewed, api, project):
    with Webhook() as webhook:
        project.alert_targets.create(name="team", url=webhook.url)
        api.send(*LOOP)
        webhook.answering.clear()
        Timer(5, webhook.answering.set).start()
        alert_deliver(Delivery.objects.get().pk)
    assert (Delivery.objects.get().status, len(webhook.received)) == ("sent", 1)


def test_a_target_shows_how_its_latest_test_went(project, client, admin):
    client.force_login(admin)
    listing = f"/projects/{project.pk}/settings/alerts/"
    with Webhook(failures=1) as webhook:
        target = project.alert_targets.create(name="team", url=webhook.url)
        for failed in (True, False):
            page = client.post(f"{listing}{target.pk}/test/", follow=True).text
            assert ("The last delivery failed" in page) is failed
    assert "write json://" in client.post(listing, {"url": "http://127.0.0.1/hook"}).text
