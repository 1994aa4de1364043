"""Agents that keep to the protocol whatever happens to the server, and note all they are told."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.events import FAILING, read, usage
from tests.support.programs import eventually

STEPS = 3  # Of each agent, in one burst.


class Agent:
    def __init__(self, site, number):
        self.site, self.number, self.session = site, number, f"agent-{number}"
        self.acknowledges = number % 2 == 0
        self.stored, self.told, self.unacknowledged, self.statuses = [], [], [], Counter()

    def work(self):
        for step in range(STEPS):
            event = FAILING if self.number % 5 == 0 else read(f"{len(self.stored)}.py")
            # Held back for a while, so that texts go out before, during and after the kill.
            self.report(event, deliver=step >= self.number % STEPS)

    def report(self, event, deliver=True):
        key = str(len(self.stored))
        body = {"events": [{"session": self.session, "id": key, **event}], "deliver": deliver}
        if self.acknowledges:
            body["ack"] = self.unacknowledged
        reply = eventually(lambda: self._attempt(body), 180)
        assert reply["accepted"] + reply["duplicates"] == 1
        self.stored.append(key)
        self.unacknowledged = [each["id"] for each in reply["inject"]]
        self.told += self.unacknowledged

    def _attempt(self, body):
        try:
            response = self.site.http.post("/events", json=body)
        except httpx.TransportError:
            self.statuses["no reply"] += 1
        else:
            self.statuses[response.status_code] += 1
            if response.is_success:
                return response.json()
        return time.sleep(0.5)


class Fleet:
    def __init__(self, site, size=50):
        self.site = site
        self.agents = [Agent(site, number) for number in range(size)]
        self._all(lambda agent: agent.report({"type": "session_start"}))

    def work_through(self, fault):
        """Gives each agent a message to fetch, and calls `fault` while all of them report."""
        for agent in self.agents:
            message = f"/sessions/{agent.session}/messages"
            self.site.http.post(message, json={"text": "Mind the tests."}).raise_for_status()
        under_way = self._stored() + len(self.agents) // 2
        with ThreadPoolExecutor() as background:
            working = background.submit(self._all, Agent.work)
            eventually(lambda: self._stored() > under_way or working.done(), 120)
            assert not working.done()
            fault()
            working.result()

    def check(self):
        """Every acknowledged event is stored once, and every text was told once."""
        self._all(lambda agent: agent.report(usage(1)))
        self._all(lambda agent: agent.acknowledges and agent.report(usage(1)))
        for agent in self.agents:
            events = self._of(agent, "own.key FROM monitor_event", "seq")
            assert [key for (key,) in events] == agent.stored, events
            texts = self._of(agent, "own.id, status, source FROM monitor_injection", "own.id")
            assert sorted(agent.told) == [number for number, _, _ in texts], (agent.told, texts)
            assert {each[1] for each in texts} == {"delivered" if agent.acknowledges else "sent"}
            assert agent.number % 5 or "reflection" in {source for _, _, source in texts}
            assert set(agent.statuses) <= {200, 503, "no reply"}, agent.statuses

    @property
    def failures(self):
        return sum(agent.statuses.total() - agent.statuses[200] for agent in self.agents)

    def _of(self, agent, selection, order):
        query = f"""
            SELECT {selection} own JOIN monitor_session session ON session.id = own.session_id
            WHERE session.key = %s ORDER BY {order}
        """
        return self.site.rows(query, agent.session)

    def _stored(self):
        return sum(len(agent.stored) for agent in self.agents)

    def _all(self, action):
        with ThreadPoolExecutor(len(self.agents)) as threads:
            list(threads.map(action, self.agents))
