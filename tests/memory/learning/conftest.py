from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from cogneti_web.gateway import receive
from memory.learning.learning import project_learn
from monitor.models import Origin
from tests.support.events import start

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture
def history(project):
    """Imports sessions that each had these events, one a day."""
    days = count()

    def store(*events, sessions=1, since=LONG_AGO):
        for day in (next(days) for _ in range(sessions)):
            about = {"session": f"old-{day}", "time": (since + timedelta(days=day)).isoformat()}
            sent = [event | about for event in (start(cwd="/work/shop"), *events)]
            assert not receive(project=project, events=sent, origin=Origin.IMPORT).rejected

    return store


@pytest.fixture
def learn(project, api):
    def open_proposals():
        project.refresh_from_db()
        project_learn(project=project)
        return api.get("/proposals")["items"]

    return open_proposals


@pytest.fixture
def accept(api):
    return lambda proposal, **body: api.ok("POST", f"/proposals/{proposal['id']}/accept", body)
