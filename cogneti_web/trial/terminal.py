"""A trial's progress and report, for a terminal."""

import os
import signal
import sys

from cogneti_web.trial.journal import Journal, Run
from cogneti_web.trial.running import LimitError, Trial
from monitor.engine.text import one_line
from monitor.evidence.trials import TrialReport
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted


def run_showing_progress(trial: Trial, journal: Journal) -> CognetiError | None:
    """Returns why it ended early."""

    def show(run: Run) -> None:
        result = "solved with no firing" if run.solved else "no firing"
        if run.fork:
            solvers = ", ".join(name for name, arm in run.fork.arms.items() if arm.solved)
            result = f"forked at {run.fork.detector}, solved by {solvers or 'no arm'}"
        _tell(f"[{len(journal.forks)}/{trial.limits.forks} forks] {run.task}: {result}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _tell(f"{'Resuming from' if journal.runs else 'Keeping the runs in'} {journal.folder}")
    try:
        trial.run(journal, show)
    except CognetiError as error:
        return error
    except KeyboardInterrupt:
        return CognetiError("stopped")
    return None


def conclude(journal: Journal, fault: CognetiError | None) -> None:
    """After a fault, ends the process. Reaching a limit is no failure."""
    if not fault:
        return
    is_limit = isinstance(fault, LimitError)
    advice = " Run the same command to resume." if journal.runs else ""
    _tell(f"{'Ended early' if is_limit else 'cogneti'}: {fault}.{advice}")
    sys.stdout.flush()
    # Runs are still under way, and one that is inside RE2 would abort Python's own shutdown.
    os._exit(0 if is_limit else 1)


def described(report: TrialReport) -> str:
    counts = f"{counted(report.forks, 'fork')} of {counted(report.tasks, 'task')}"
    lines = [f"{one_line(report.model)}: {counts}, in {counted(report.runs, 'run')}.", ""]
    if report.forks:
        rows = [("Arm", "Changed strategy", "Solved", "Tokens"), *report.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += ["", "Intervals are at 95%. Differences are paired, in points or tokens a fork."]
    return "\n".join([*lines, report.verdict])


def _tell(line: str) -> None:
    print(one_line(line, 1000), file=sys.stderr)
