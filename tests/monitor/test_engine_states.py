import json
from hashlib import sha256

import msgspec

from monitor import engine_states
from monitor.engine import EngineState
from monitor.models import Event, Session
from tests.support.events import FAILING, read, usage

# The shape of the state under each version. If it changes, raise the version and add a line.
SHAPES = {1: "2e74aca46df83356"}


def shape(schema):
    if not isinstance(schema, dict):
        return [shape(each) for each in schema] if isinstance(schema, list) else schema
    return {key: shape(value) for key, value in schema.items() if key != "description"}


def outdate(key):
    Session.objects.filter(key=key).update(engine_version=0, engine_state=b"\xc1 another format")


def test_the_state_cannot_change_shape_under_the_same_version():
    described = json.dumps(shape(msgspec.json.schema(EngineState)), sort_keys=True)
    assert sha256(described.encode()).hexdigest()[:16] == SHAPES.get(engine_states.VERSION)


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
