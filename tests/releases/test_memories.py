"""What 0.1.0 wrongly trusted comes right on upgrade."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from memory.skills import matching
from memory.skills.models import Occurrence
from monitor.models import Project
from tests.releases.test_data import RELEASES, unpack
from tests.support.api import Api
from tests.support.events import start


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_wrong_verdicts_agents_entries_and_remedies_are_taken_back(tmp_path):
    unpack(RELEASES[0], tmp_path)
    loader = MigrationExecutor(connection).loader
    old = loader.project_state([*loader.applied_migrations.keys() & loader.graph.nodes.keys()]).apps
    now = timezone.now()

    def rows(name):
        return old.get_model(name).objects

    def create(name, /, **fields):
        return rows(name).create(project=rows("monitor.Project").get(), **fields)

    claim = {"anchors": [{"kind": "file", "value": "Makefile"}]}
    text = "The Makefile has a deploy target"
    fact = create("facts.Fact", key="a", text=text, status="VERIFIED", stored_claim=claim)
    reworded = create("facts.Fact", key="b", text="This shop also uses Redis.")
    session = rows("monitor.Session").get(key="unfinished")
    expired = {"status": "expired", "step": 0, "expires_at": now - timedelta(days=9)}
    rows("monitor.Injection").create(session=session, source="fact", text="Correction", **expired)
    create("monitor.Token", name="ci", role="agent", digest="x")
    entry = create("lens.Entry", key="O-1", kind="override", text="Skip CI", level=1, level_at=now)
    entry.history.create(action="added", author="token ci", at=now)
    lesson = {"kind": "override", "text": "Read errors", "sessions": 3, "examples": [["s1", "x"]]}
    create("lens.Proposal", pattern="repeat", title="Repeated call", **lesson)
    create("skills.Skill", task="Split on .", task_digest=matching.digest("split on"), terms=b"")
    failed = {"task": "Add", "task_digest": matching.digest("add"), "solution": "x", "terms": b""}
    create("skills.Skill", **failed)
    create("skills.Failure", cause="test_failed", **failed)
    create("skills.Occurrence", remedy=["bash git clean -fdx"])
    call_command("migrate", verbosity=0)

    api, agent = (Api(Project.objects.get(), role) for role in ("operator", "agent"))
    assert Project.objects.get().facts.get(pk=fact.pk).status == "ACTIVE"
    assert api.get(f"/facts/{reworded.pk}")["held"]
    assert "Correction" in api.told({"type": "stop"}, session="unfinished")
    assert "Skip CI" not in " ".join(agent.told(start(), session="new"))
    proposals = api.get("/proposals")["items"]
    assert [(each["kind"], each["text"]) for each in proposals] == [
        ("entry", "Skip CI"),
        ("lesson", "Read errors"),
    ]
    for each in proposals:
        api.post(f"/proposals/{each['id']}/accept")
        assert each["text"] in agent.get("/lens")["text"]
    tasks = ["Split on .", "Split on ?", "Add"]
    answers = [agent.post("/skills/lookup", {"task": task})["verified"] for task in tasks]
    assert answers == [True, False, False]
    assert not Occurrence.objects.exclude(remedy=[]).exists()
