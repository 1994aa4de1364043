import json

import pytest

from tests.monitor.calibration.history import store_near_misses
from tests.support.server import cogneti

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_command_needs_no_worker_to_recommend_apply_and_roll_back(project):
    store_near_misses(project)
    command = ("calibrate", "--project", "shop")

    done = cogneti(*command, "--budget", "10%")
    assert "Replayed 12 of 12 sessions." in done.stderr
    assert "6 of 6 (61% to 100%)" in done.stdout
    applied = json.loads(cogneti(*done.stdout.split("it: cogneti")[1].split(), "--json").stdout)
    assert (applied["applied"], applied["report"]["budget"]) == ("retry_limit=2", 0.1)
    cogneti(*command, "--rollback")
    assert project.calibrations.get().applied == ""


def test_a_budget_that_is_no_share_is_refused():
    refusal = cogneti("calibrate", "--budget", "1", check=False)

    assert refusal.stderr == "cogneti: --budget must be a share such as 5% or 0.05, not '1'\n"
