from monitor.models import Injection
from tests.support.events import END, FAILING, LOOP, healthy, message


def statuses(api):
    return [each["status"] for each in api.get("/sessions/s1/reflections")["items"]]


def test_a_simple_caller_gets_a_reflection_once(api):
    [injection] = api.send(*LOOP)["inject"]
    assert (injection["session"], injection["source"]) == ("s1", "reflection")
    assert injection["continue"] is False
    assert api.told(FAILING) == []
    assert statuses(api) == ["sent"]


def test_a_simple_caller_gets_it_again_when_it_retries_the_batch(api):
    batch = [event | {"id": str(number)} for number, event in enumerate(LOOP)]
    assert api.told(*batch) == api.told(*batch) != []


def test_an_acknowledging_caller_gets_it_until_it_acknowledges(api):
    [injection] = api.send(*LOOP, ack=[])["inject"]
    assert api.send(message("Hm"), ack=[])["inject"] == [injection]
    assert api.told(message("Hm"), ack=[injection["id"]]) == []
    assert statuses(api) == ["delivered"]


def test_another_project_cannot_acknowledge_it(api, api_as, other_project):
    [injection] = api.send(*LOOP, ack=[])["inject"]
    api_as("agent", other_project).send(ack=[injection["id"]])
    assert statuses(api) == ["sent"]


def test_it_stays_queued_while_the_caller_cannot_deliver(api):
    assert api.told(*LOOP, deliver=False) == []
    assert api.told(FAILING, session="another") == []
    assert len(api.told(FAILING)) == 1


def test_an_ignored_reflection_fires_again_firmer(api):
    first, second = (text for _ in range(8) for text in api.told(FAILING))
    assert "Second notice" in second
    assert "Second notice" not in first


def test_one_that_never_reached_the_agent_is_replaced_and_not_called_ignored(api):
    [text] = api.told(*[FAILING] * 8)
    assert "8 times" in text
    assert "Second notice" not in text
    assert statuses(api) == ["withdrawn", "sent"]


def test_stale_advice_is_withdrawn(api):
    for session, later in (("recovers", healthy(8)), ("ends", [END])):
        api.send(*LOOP, session=session, deliver=False)
        assert api.told(*later, session=session) == []
    assert list(Injection.objects.values_list("status", flat=True)) == ["withdrawn"] * 2


def test_what_does_not_fit_in_one_reply_waits_for_the_next(api):
    api.send(*LOOP, deliver=False)
    for letter in "abc":
        api.post("/sessions/s1/messages", {"text": letter * 4000})
    assert [text[0] for text in api.told(FAILING)] == ["a", "b", "["]
    assert [text[0] for text in api.told(FAILING)] == ["c"]
