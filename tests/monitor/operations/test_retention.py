import json
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session as SignIn
from django.db.models import F
from django.utils import timezone

from memory.facts.models import Change
from memory.lens.models import Showing, Sighting
from memory.skills.clusters.recording import sessions_scan
from memory.skills.models import Occurrence, Trace
from monitor.cleaning import clean_event
from monitor.models import Event, Session
from monitor.operations import retention, tasks
from monitor.oversight.settings import project_update
from monitor.trajectories.importing import events_import
from tests.memory.skills.examples import look_up
from tests.monitor.operations import store
from tests.monitor.otlp import spans
from tests.support import events as ev

LONG = timedelta(days=40)


def grow_old():
    Session.objects.update(started_at=F("started_at") - LONG, last_event_at=timezone.now() - LONG)
    for model, field in (
        (Trace, "created_at"),
        (Occurrence, "at"),
        (Showing, "at"),
        (Sighting, "at"),
    ):
        model.objects.update(**{field: F(field) - LONG})


def prune(project, days=30):
    project_update(project=project, changes={"retention_days": days})
    tasks.prune()


def long_ago(events):
    return [event | {"time": (timezone.now() - LONG).isoformat()} for event in events]


def exported(api, key="s1"):
    lines = b"".join(api.request("GET", f"/sessions/{key}/trajectory")).splitlines()
    return [json.loads(line) for line in lines]


def test_nothing_goes_by_default_or_before_its_time_or_in_another_project(
    project, other_project, agent
):
    agent.send(*ev.healthy(3))
    grow_old()
    tasks.prune()
    prune(other_project)
    prune(project, days=41)
    assert Event.objects.count() == 3
    assert Session.objects.get().pruned_at is None


def test_old_events_go_while_summaries_reflections_costs_and_receipts_stay(project, api):
    store.fill(project, api)
    api.send(ev.prompt("Wrong. Use tabs."))
    look_up(project, "An unknown task")
    sessions_scan(project.sessions.all(), seconds=60)
    grow_old()
    gone = (Event, Occurrence, Showing, Sighting)
    assert all(model.objects.exists() for model in gone)
    paths = ("/sessions/s1/reflections", "/sessions/s1/rounds", "/evidence", "/skills")
    before, summary, tables = (
        [api.get(path) for path in paths],
        api.get("/sessions/s1"),
        store.rows(),
    )

    prune(project)

    assert [model for model in gone if model.objects.exists()] == []
    assert [api.get(path) for path in paths] == before
    assert api.get("/sessions/s1") | {"pruned_at": None} == summary | {"pruned_at": None}
    assert store.rows()["monitor_spend"] == tables["monitor_spend"] != []
    assert Change.objects.get(action="retracted").reason == "It never did."
    assert [trace.outcome for trace in Trace.objects.all()] == ["passed"]


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_a_pruned_session_says_so_and_scores_on_as_if_it_were_whole(project, api, client, viewer):
    opening = [*ev.healthy(600), *ev.LOOP]
    api.send(*opening)
    grow_old()
    prune(project)
    api.send(*opening, session="whole")
    client.force_login(viewer)
    page = project.sessions.get(key="s1").get_absolute_url()
    assert b"are no longer kept." in client.get(page).content
    assert [line["type"] for line in exported(api)] == ["reflection", "cleanup"]

    for session in ("s1", "whole"):
        api.send(*ev.LOOP, session=session)

    resumed, whole = (api.get(f"/sessions/{key}") for key in ("s1", "whole"))
    assert (resumed["steps"], resumed["health"]) == (606, whole["health"])
    lines = exported(api)
    assert [line["step"] for line in lines if line["type"] == "cognitive_state"] == [604, 605, 606]
    assert lines[-1]["pruned_at"]
    assert b"Retention has removed its events" in client.get(f"{page}?step=2").content


def test_a_session_that_never_ends_loses_only_its_old_events_in_batches(project, api):
    api.send(*long_ago(ev.healthy(retention.BATCH + 1)), *ev.healthy(2))
    Session.objects.update(started_at=F("started_at") - LONG)
    project.retention_days = 30
    assert list(retention.project_prune(project)) == [retention.BATCH, 1]
    assert list(Event.objects.order_by("seq").values_list("step", flat=True)) == [502, 503]


def test_importing_a_log_again_after_retention_adds_only_what_is_new(project):
    def load(events):
        cleaned = [clean_event({"session": "s1", **event}) for event in events]
        return events_import(project=project, events=cleaned).accepted

    log = long_ago([ev.usage(100), *ev.healthy(2)])
    load(log)
    prune(project)
    assert not Event.objects.exists()

    assert load([*log, ev.usage(5, time=timezone.now().isoformat())]) == 1
    assert Session.objects.values_list("steps", "input_tokens").get() == (2, 105)


def test_a_late_span_does_not_cost_a_pruned_session_its_totals(project, agent):
    talk = {"gen_ai.conversation.id": "talk"}
    spans.post(agent, spans.request_of(spans.chat(1, 0, 0, talk)))
    grow_old()
    prune(project)
    now = int(timezone.now().timestamp()) - spans.BEGAN
    for number, start in ((2, now), (3, now - 9)):
        spans.post(agent, spans.request_of(spans.chat(number, 0, start, talk, trace=number)))
    assert Session.objects.get().output_tokens == 60


def test_an_operator_sets_retention_in_the_settings(project, operator, client):
    client.force_login(operator)
    url = f"/projects/{project.pk}/settings/"
    fields = [field for *_, fields in client.get(url).context["sections"] for field in fields]
    form = {field.name: field.value() for field in fields if field.value()}
    assert client.post(url, form | {"retention_days": 0}).status_code == 200
    assert client.post(url, form | {"retention_days": 30}).status_code == 302
    project.refresh_from_db()
    assert project.retention_days == 30


def test_expired_sign_ins_go_whatever_the_retention(project):
    for key, age in (("expired", LONG), ("valid", -LONG)):
        SignIn.objects.create(session_key=key, expire_date=timezone.now() - age)
    tasks.tidy()
    assert SignIn.objects.get().session_key == "valid"


def test_after_retention_new_events_with_no_time_are_added_and_old_ones_are_not(project):
    def load(count):
        cleaned = [clean_event({"session": "s1", **event}) for event in ev.healthy(count)]
        return events_import(project=project, events=cleaned).accepted

    load(2)
    grow_old()
    prune(project)
    assert not Event.objects.exists()
    assert (load(2), load(3)) == (0, 1)
