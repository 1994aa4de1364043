from datetime import timedelta

import pytest
from django.db.models import F

from memory.lens.models import Change, Cycle, Entry


@pytest.fixture
def add(agent):
    """Adds an entry as an agent would, and gives its id."""

    def add_entry(text, kind="perception", **more):
        return agent.post("/lens/entries", {"kind": kind, "text": text, **more})["id"]

    return add_entry


@pytest.fixture
def entry(agent):
    return lambda key: agent.get(f"/lens/entries/{key}")


@pytest.fixture
def strength(entry):
    return lambda key: round(entry(key)["strength"], 2)


@pytest.fixture
def wait():
    """Lets time pass, by moving what is stored into the past."""

    def let_pass(**span):
        ago = timedelta(**span)
        times = ("created_at", "level_at", "dormant_at", "evidence_at")
        Entry.objects.update(**{name: F(name) - ago for name in times})
        Change.objects.update(created_at=F("created_at") - ago)
        Cycle.objects.update(ran_at=F("ran_at") - ago)

    return let_pass
