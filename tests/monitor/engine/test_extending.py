"""The recipe for a detector in docs/extending.md, followed from outside the package."""

import subprocess
import sys

import pytest

from monitor.engine import EngineState
from monitor.engine.detectors import DETECTORS
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.text import quote
from tests.support.events import prompt, shell


class Restarts(Detector):
    name = "restarts"
    title = "Service restarted again"
    advice = "Read the service's log before you restart it again."

    count: int = 0

    def on_call(self, call, state, profile):
        if any("restart" in command.args for command in call.action.commands):
            self.count += 1
            if self.count == 3:
                return Finding(f"{quote(call.trace.label)} is your third restart.", state.steps)
        return None

    def on_task(self, text, state, profile):
        self.count = 0


@pytest.fixture
def register(monkeypatch):
    return lambda: monkeypatch.setitem(DETECTORS, Restarts.name, Restarts)


def restart(service):
    return shell(f"systemctl restart {service}", f"Restarted {service}.")


def test_its_state_lasts_from_request_to_request_and_its_finding_reaches_the_agent(register, agent):
    register()
    assert agent.told(restart("web")) == agent.told(restart("db")) == []
    [text] = agent.told(restart("cache"))
    assert "is your third restart." in text
    assert "Read the service's log" in text


def test_it_follows_prompts(register, agent):
    register()
    events = [restart("web"), restart("db"), prompt("Now the cache."), restart("cache")]
    assert agent.told(*events) == []


def test_a_session_that_began_without_it_catches_up_from_its_events(register, agent):
    agent.send(restart("web"), restart("db"))
    register()
    assert len(agent.told(restart("cache"))) == 1


def test_a_state_that_another_process_stored_needs_no_catching_up():
    store = "from monitor.engine import EngineState; print(EngineState(steps=7).dump().hex())"
    stored = subprocess.check_output([sys.executable, "-c", store], text=True)
    assert EngineState.load(bytes.fromhex(stored)) == EngineState(steps=7)
