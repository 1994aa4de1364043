import json
import os
import signal
import subprocess

import psycopg
import pytest
from django.db import connection, transaction

from tests.monitor.calibration.history import store_near_misses
from tests.support.programs import eventually
from tests.support.server import COGNETI, cogneti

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


def test_ctrl_c_cancels_it_even_in_the_middle_of_a_query(project, settings):
    store_near_misses(project)
    # By name, since another test's server may be waiting for the table too.
    waiting = """
        SELECT FROM pg_stat_activity WHERE application_name = 'it' AND wait_event = 'relation'
    """
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("LOCK monitor_event")
        command = subprocess.Popen(
            [COGNETI, "calibrate", "--project", "shop"],
            env=os.environ | {"PGAPPNAME": "it"},
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # As in a terminal.
        )
        with psycopg.connect(settings.DSN, autocommit=True) as watcher:
            eventually(lambda: watcher.execute(waiting).rowcount)
        command.send_signal(signal.SIGINT)
        assert command.communicate(timeout=60)[1].startswith(b"Cancelled")
    assert (command.returncode, project.calibrations.get().status) == (130, "cancelled")


def test_a_budget_that_is_no_share_is_refused():
    refusal = cogneti("calibrate", "--budget", "1", check=False)

    assert refusal.stderr == "cogneti: --budget must be a share such as 5% or 0.05, not '1'\n"
