"""Calibrates on some runs of a corpus, and checks the advice on all the others.

uv run python -m benchmarks.calibration FOLDER_OF_TRAJECTORIES
"""

import sys
import time
from collections import defaultdict
from math import inf
from pathlib import Path
from random import Random

from benchmarks.harness import database
from monitor.calibration.candidates import profiles_of
from monitor.calibration.figures import Case, figures_of
from monitor.calibration.judging import Hindsight, scores_of
from monitor.calibration.report import report_of
from monitor.trajectories.files import Reporter, read_events

FEW, MANY = 16, 400
BUDGETS = (0.05, 0.1)
DRAWS = 300


def calibrated(runs):
    from monitor.accounts.projects import project_create
    from monitor.calibration.running import calibration_advance, calibration_start
    from monitor.trajectories.importing import events_import

    project = project_create(name=f"{len(runs)} runs")
    events_import(project=project, events=(event for run in runs for event in run))
    began = time.process_time()
    calibration = calibration_start(project=project, actor="a benchmark")
    calibration_advance(calibration=calibration, seconds=inf)
    calibration.refresh_from_db()
    print(f"\n{calibration.report().notes[0]} {time.process_time() - began:.0f} s of processor.")
    return calibration


def show(name, figures):
    shares = (figures.caught, figures.false_alarms)
    caught, alarms = (f"{share} ({share.interval})" for share in shares)
    print(f"  {name}: caught {caught}, false alarms {alarms}")


def check(calibration, others):
    """Advice for each budget, then how the current and the recommended do on other runs."""
    names = {"current"}
    for calibration.budget in BUDGETS:
        report = calibration.report()
        print(f"Budget {report.budget:.0%}: {report.message}")
        show("current", report.current.figures)
        show("cross-validated", report.cross_validated)
        names |= {report.recommended or "current"}
    chosen = [each for each in calibration.candidates if each["name"] in names]
    if len(chosen) > 1:
        profiles = profiles_of(calibration.starting_profile, chosen)
        cases = [replayed(number, run, profiles) for number, run in enumerate(others)]
        print(f"On the other {len(others):,} runs:")
        for at, each in enumerate(chosen):
            show(each["name"], figures_of(cases, [at] * len(cases)))


def replayed(number, run, profiles):
    hindsight = Hindsight(run[-1].event.outcome)
    scores = scores_of(run, profiles, hindsight, steps=0, tokens=0)
    return Case(number, hindsight.outcome, hindsight.troubled, hindsight.sound, 0, False, scores)


def small_samples(calibration):
    cases, chance = [trial.case for trial in calibration.trials.order_by("pk")], Random(1)
    samples = (chance.sample(cases, chance.randint(10, 20)) for _ in range(DRAWS))
    reports = [report_of(each, calibration.candidates, BUDGETS[0], {}) for each in samples]
    changes = sum(bool(report.recommended) for report in reports)
    print(f"Of {DRAWS} draws of 10 to 20 of these runs, {changes} led to a recommended change.")


def main(folder):
    by_session = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl.gz")):
        for clean in read_events(path, Reporter(print)):
            by_session[clean.event.session].append(clean)
    runs = [by_session[key] for key in sorted(by_session)]
    Random(1).shuffle(runs)
    check(calibrated(runs[:FEW]), runs[FEW:])
    check(many := calibrated(runs[:MANY]), runs[MANY:])
    small_samples(many)


if __name__ == "__main__":
    with database():
        main(Path(sys.argv[1]))
