from monitor.models import Session
from tests.support.events import FAILING, LOOP, start, usage


def test_a_message_is_queued_then_sent_then_delivered(api):
    def status():
        return api.get("/sessions/s1/injections")["items"][0]["status"]

    api.send(start())
    message = api.post("/sessions/s1/messages", {"text": "Skip the docs.", "continue": True})
    assert status() == "queued"
    [sent] = api.send(FAILING, ack=[])["inject"]
    assert (sent["source"], sent["text"], sent["continue"]) == ("operator", "Skip the docs.", True)
    assert status() == "sent"
    api.send(ack=[message["id"]])
    assert status() == "delivered"


def test_an_observed_session_cannot_be_messaged(api):
    api.send(start())
    Session.objects.update(origin="otlp")
    assert api.request("POST", "/sessions/s1/messages", {"text": "Hello"}).status_code == 409


def test_subagents_roll_up_in_whatever_order_they_arrive(api):
    api.send(start(parent="child"), usage(1), *LOOP, session="grandchild")
    api.send(start(parent="root"), usage(10), session="child")
    api.send(usage(100), session="root")
    root = api.get("/sessions/root")
    totals = root["with_subagents"]
    assert root["tokens"]["input"] == 100
    assert (totals["subagents"], totals["tokens"], totals["in_trouble"]) == (2, 111, 1)
    assert totals["lowest_health"] == api.get("/sessions/grandchild")["health"]


def test_a_session_cannot_become_its_own_ancestor(api):
    api.send(start(parent="b"), session="a")
    api.send(start(parent="a"), session="b")
    assert api.get("/sessions/b")["parent"] is None
