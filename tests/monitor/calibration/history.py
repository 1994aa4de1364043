"""Stored sessions to calibrate on, and short ways to do so."""

from monitor.calibration.running import calibration_advance, calibration_start
from monitor.cleaning import clean_event
from monitor.trajectories.importing import events_import
from tests.support.events import END, FAILING, healthy

TWICE = [FAILING] * 2  # One short of a reflection.
SUCCESS, FAILURE = END | {"outcome": "success"}, END | {"outcome": "failure"}


def store(project, name, *events, copies=1):
    stored = [
        clean_event({"session": f"{name}-{number}", **event})
        for number in range(copies)
        for event in events
    ]
    events_import(project=project, events=stored)


def store_near_misses(project):
    """Twelve sessions, in which a lower `retry_limit` would have caught every failure."""
    store(project, "failed", *TWICE, FAILURE, copies=6)
    store(project, "fine", *healthy(1), SUCCESS, copies=6)


def calibrated(project, **options):
    calibration = calibration_start(project=project, actor="a test", **options)
    calibration_advance(calibration=calibration, seconds=60)
    calibration.refresh_from_db()
    return calibration


def current_figures(project, **options):
    return calibrated(project, **options).report().current.figures
