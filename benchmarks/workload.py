"""A healthy agent's calls, about 0.6 kB each, and a client that costs little itself."""

import json
import random
from http.client import HTTPConnection
from itertools import count, islice

from tests.support.events import edit, read, shell

_WORDS = "order invoice total customer price item tax refund status cart stock route parse".split()


def calls(session):
    """Reads, edits and test runs without end, no two alike."""
    chance = random.Random(session)

    def code(lines):
        return "\n".join(
            "    {}_{} = {}({}, {})".format(*chance.choices(_WORDS, k=4), chance.randrange(999))
            for _ in range(lines)
        )

    for number in count():
        path, test = f"src/shop/part_{number}.py", f"pytest -q tests/test_part_{number}.py"
        report = f"{code(10)}\nE   AssertionError: {chance.choice(_WORDS)} {number}\n1 failed"
        for place, call in enumerate(
            [
                read(path) | {"output": code(14)},
                shell(test, report, ok=False),
                edit(path, code(6), code(7)),
                shell(test, f"{code(12)}\n{number + 1} passed in 0.4s"),
            ]
        ):
            yield {"session": session, "id": f"{number}-{place}", **call}


def batch(events, size):
    return json.dumps({"events": list(islice(events, size))}).encode()


class Client:
    """One connection that stays open."""

    def __init__(self, port, token="", content_type="application/json"):
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type}

    def post(self, body, path="/api/v1/events"):
        self._connection.request("POST", path, body, self._headers)
        response = self._connection.getresponse()
        content = response.read()
        assert response.status == 200, (response.status, content[:300])
        return content
