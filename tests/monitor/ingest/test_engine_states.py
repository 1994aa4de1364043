from monitor.models import Event, Session
from tests.support.events import FAILING, read, usage


def outdate(key):
    Session.objects.filter(key=key).update(engine_state=b"\xc1 another format")


def test_a_state_of_another_version_is_rebuilt_from_the_events(agent, api):
    before = [read("a.py"), usage(900) | {"id": "u"}, FAILING, FAILING]
    for key in ("kept", "rebuilt"):
        agent.send(*[each | {"time": "2026-01-05T10:00:00Z"} for each in before], session=key)
    outdate("rebuilt")

    last = FAILING | {"time": "2026-01-05T10:01:00Z"}
    assert agent.told(last, session="rebuilt") == agent.told(last, session="kept") != []
    assert len({bytes(each.engine_state) for each in Session.objects.all()}) == 1


def test_a_rebuilt_state_counts_the_steps_whose_events_are_gone(agent, api):
    agent.send(read("a.py"), read("b.py"), read("c.py"))
    Event.objects.filter(step__lt=3).delete()
    outdate("s1")
    agent.send(read("d.py"))
    assert api.get("/sessions/s1")["steps"] == 4
