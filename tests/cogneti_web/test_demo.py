from itertools import islice
from random import Random

import pytest
from django.apps import apps

from cogneti_web.demo.runner import seeded, ticks
from cogneti_web.demo.stage import demo_project
from cogneti_web.digest import digest_of
from memory.lens.models import Entry
from memory.lens.rules.kinds import EntryKind
from memory.skills.models import Trace
from monitor.accounts.projects import project_create
from monitor.evidence.models import Trial
from monitor.models import Reflection, Session
from monitor.protocol.models import Tracker
from tests.memory.skills.examples import require_sandbox
from tests.support.programs import require


@pytest.mark.slow
def test_simulated_agents_are_labelled_and_heed_their_reflections(project, client, admin):
    demo = demo_project()
    list(islice(ticks(demo, Random(1)), 30))

    assert set(Session.objects.values_list("origin", "project__name")) == {("demo", "demo")}
    delivered = Reflection.objects.filter(injection__status="delivered")
    assert {each.session.state for each in delivered} >= {"focused", "stuck"}
    assert Reflection.objects.filter(injection__status="pending").exists()
    assert demo.alerts.exists()
    client.force_login(admin)
    assert client.get("/").text.count(">Simulated<") == demo.sessions.filter(parent_key="").count()
    assert demo.sessions.exclude(parent_key="").exists()
    assert delivered.filter(detector="false_claim").exists()
    assert all(each.cost for each in Session.objects.all())


def test_a_real_project_named_demo_is_left_alone(project):
    real = project_create(name="Demo")

    assert demo_project() == demo_project() != real


def test_every_feature_gets_something_to_show_and_a_restart_adds_nothing(project):
    require("git")
    require_sandbox()
    demo = demo_project()
    list(seeded(demo))

    assert set(demo.facts.values_list("status", "cause")) == {
        ("VERIFIED", ""),
        ("ACTIVE", ""),
        ("REFUTED", "code"),
        ("REFUTED", "retracted"),
    }
    assert demo.facts.filter(held_for__isnull=False).exists()
    assert set(Entry.objects.values_list("kind", flat=True)) == set(EntryKind)
    assert set(Trace.objects.values_list("outcome", flat=True)) == {"failed", "passed", "hit"}
    assert Tracker.objects.filter(phase="done").count() == 4
    assert demo.sessions.filter(held_out=True).exists()
    assert demo.calibrations.get().report().recommended
    assert set(Session.objects.values_list("origin", "project")) == {("demo", demo.pk)}

    kinds = {each.kind for each in digest_of(demo).findings}
    assert kinds >= {"interventions", "skipped_rule", "recurring_error", "stale_instructions"}
    assert {each.kind for each in demo.proposals.pending()} >= {"rule", "tip", "lesson"}
    paged = demo.sessions.get(key="demo-paging-orders")
    assert paged.outcome_is_from_git
    assert (paged.lines_added, paged.rejections, paged.pull_requests.count()) == (2, 1, 1)
    assert not Trial.objects.exists()

    before = _row_counts()
    list(seeded(demo_project()))
    assert _row_counts() == before


def _row_counts():
    return {model: model.objects.count() for model in apps.get_models()}
