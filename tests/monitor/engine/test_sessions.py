"""Small sessions in many hosts' and people's words. Each one's name says whether it is told."""

import json
from collections import defaultdict
from pathlib import Path

import pytest

from tests.support.scoring import reflections

SESSIONS = defaultdict(list)
for event in map(json.loads, Path(__file__).with_name("sessions.jsonl").read_bytes().splitlines()):
    SESSIONS[event["session"]].append(event)


@pytest.mark.parametrize("name", SESSIONS)
def test_a_session_is_told_only_if_it_should_be(name):
    assert bool(reflections(SESSIONS[name])) == name.startswith("speak-")
