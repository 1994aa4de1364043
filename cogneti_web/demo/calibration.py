"""A finished calibration, on a history in which the default thresholds miss some failures."""

from math import inf
from random import Random

from django.db import transaction

from cogneti_web.demo import stage
from cogneti_web.demo.scripts import Event, explore, shell
from monitor.calibration.running import calibration_advance, calibration_start
from monitor.models import Project

SESSIONS = 45
_LOCKED = shell("make release", "Error: the release lock is held", ok=False)
_STATUS = shell("git status --short", " M shop/orders.py")


def seed(project: Project) -> None:
    if project.calibrations.exists():
        return
    chance = Random(1)  # noqa: S311
    with transaction.atomic():
        history = {f"demo-release-{at}": _release(at % 3 > 0, chance) for at in range(SESSIONS)}
        stage.send(project, history)
        started = calibration_start(project=project, actor=stage.OPERATOR)
    calibration_advance(calibration=started, seconds=inf)


def _release(succeeds: bool, chance: Random) -> list[Event]:
    calls = [_STATUS] * chance.choice([0, 1, 1, 1, 2, 3])
    if not succeeds:
        calls += [_LOCKED] * chance.choice([1, 2, 2, 2, 2, 3])
    return [
        stage.START | {"title": "Cut the weekly release"},
        *calls,
        *explore(chance, 2),
        {"type": "usage", "input_tokens": chance.randint(20_000, 90_000), "output_tokens": 2000},
        {"type": "session_end", "outcome": "success" if succeeds else "failure"},
    ]
