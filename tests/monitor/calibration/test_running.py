from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from monitor.calibration import sampling
from monitor.calibration.running import calibration_advance, calibration_start
from monitor.models import Event, Session
from tests.monitor.calibration.history import FAILURE, calibrated, store, store_near_misses
from tests.support.events import END, healthy
from tests.support.programs import eventually


def test_no_sessions_and_no_outcomes_each_get_a_plain_message(project, api):
    assert "no sessions to replay" in api.post("/calibrations")["report"]["message"]

    store(project, "open", *healthy(1), END)
    calibration = api.post("/calibrations")
    assert calibration["left_out"] == {"no_outcome": 1}
    assert "has an outcome" in calibration["report"]["message"]


def test_sessions_that_have_lost_their_events_are_left_out(project):
    store(project, "failed", *healthy(1), FAILURE, copies=4)
    project.sessions.filter(key="failed-0").update(pruned_at=timezone.now())
    calibration = calibration_start(project=project, actor="a test")
    project.sessions.filter(key="failed-1").update(pruned_at=timezone.now())
    project.sessions.filter(key="failed-2").delete()
    calibration_advance(calibration=calibration, seconds=60)

    calibration.refresh_from_db()
    assert calibration.left_out == {"pruned": 1}
    assert calibration.report().current.figures.caught.of == 1


def test_the_sample_is_bounded_and_rare_failures_are_not_crowded_out(project):
    Session.objects.bulk_create(
        Session(project=project, key=number, steps=500, outcome=outcome)
        for number, outcome in enumerate(["failure"] * 3 + ["success"] * 100)
    )

    drawn, left_out = sampling.sample_draw(project, "coder")
    outcomes = [each.outcome for each in drawn]
    assert outcomes.count("failure") == 3
    assert outcomes.count("success") == sampling.STEPS_OF_A_KIND // 500
    assert left_out == {"not_drawn": 103 - len(drawn)}


def test_each_session_is_read_once_for_all_candidates(project):
    store_near_misses(project)
    with CaptureQueriesContext(connection) as queries:
        calibrated(project)

    assert sum('FROM "monitor_event"' in each["sql"] for each in queries) == 12


@pytest.mark.slow
def test_only_one_runs_at_a_time_and_a_cancelled_one_stops(project, api):
    store_near_misses(project)
    path = f"/calibrations/{api.post('/calibrations')['id']}"
    assert api.request("POST", "/calibrations", {}).status_code == 409
    calibration = project.calibrations.get()
    assert calibration_advance(calibration=calibration, seconds=0)

    api.post(f"{path}/cancel")
    assert not calibration_advance(calibration=calibration, seconds=60)
    seen = api.get(path)
    assert (seen["status"], seen["replayed"], seen["report"]) == ("cancelled", 1, None)


def test_one_that_cannot_be_replayed_fails_instead_of_retrying_for_ever(project):
    store(project, "failed", *healthy(1), FAILURE)
    Event.objects.update(data={})

    with pytest.raises(Exception, match="type"):
        calibrated(project)
    assert project.calibrations.get().status == "failed"


@pytest.mark.parametrize("body", [{"budget": 5}, {"budget": "NaN"}, {"profile": "poet"}])
def test_bad_options_are_refused(api, body):
    assert api.request("POST", "/calibrations", body).status_code == 422


def test_a_worker_resumes_what_a_dead_one_left_half_done(server, project, api):
    store_near_misses(project)
    calibration = calibration_start(project=project, actor="a test")
    calibration_advance(calibration=calibration, seconds=0)
    project.calibrations.update(advanced_at=timezone.now() - timedelta(minutes=1))

    report = eventually(lambda: api.get(f"/calibrations/{calibration.pk}")["report"])
    assert report["recommended"] == "retry_limit=2"
    assert project.calibrations.get().replayed == 12
