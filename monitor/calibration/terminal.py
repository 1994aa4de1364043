"""A calibration at the command line, where it needs no worker."""

import shlex
import sys
import time

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table

from monitor.accounts.audit import COMMAND_LINE
from monitor.calibration import running
from monitor.calibration.figures import ReplayFigures, SessionShare, percent
from monitor.calibration.models import Calibration
from monitor.calibration.report import DEFAULT_BUDGET, CalibrationReport
from monitor.console.tags import compact
from monitor.lib.errors import CognetiError
from monitor.models import Project

_LINES_OF_PROGRESS = 10
_BEST = "best, cross-validated"


def numbered(project: Project, number: int) -> Calibration:
    if found := project.calibrations.filter(pk=number).first():
        return found
    raise CognetiError(f"there is no calibration {number} in project {project.name!r}")


def last_applied(project: Project, profile_name: str) -> Calibration:
    applied = project.calibrations.exclude(applied="").order_by("-applied_at")
    if found := (applied.filter(profile_name=profile_name) if profile_name else applied).first():
        return found
    raise CognetiError(f"no calibration is applied in project {project.name!r}")


def run(project: Project, profile_name: str, budget: float | None) -> Calibration:
    """Takes up one that is already running, perhaps left by a command that was killed."""
    profile_name = profile_name or running.profile_most_used(project)
    if begun := running.running().filter(project=project, profile_name=profile_name).first():
        print(f"Going on with {begun}, which {begun.started_by} started.", file=sys.stderr)
        return followed(begun)
    calibration = running.calibration_start(
        project=project,
        actor=COMMAND_LINE,
        profile_name=profile_name,
        budget=DEFAULT_BUDGET if budget is None else budget,
    )
    try:
        return followed(calibration)
    except KeyboardInterrupt:
        running.calibration_cancel(calibration=calibration, actor=COMMAND_LINE)
        print(f"Cancelled {calibration}.", file=sys.stderr)
        raise


def followed(calibration: Calibration) -> Calibration:
    if not calibration.is_running:
        return calibration
    console, total, said = Console(stderr=True, highlight=False), calibration.sessions, 0
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(
            f"Replaying {total:,} sessions", total=total, completed=calibration.replayed
        )
        while calibration.is_running:
            if not running.calibration_advance(calibration=calibration, seconds=0.2):
                time.sleep(0.2)  # A worker may be at it.
            calibration.refresh_from_db()
            progress.update(task, completed=calibration.replayed)
            part = _LINES_OF_PROGRESS * calibration.replayed // total
            if part > said and not console.is_terminal:
                console.print(f"Replayed {calibration.replayed:,} of {total:,} sessions.")
                said = part
    return calibration


def describe(calibration: Calibration, report: CalibrationReport) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 130
    if report.candidates:
        console.print(
            f"Calibration {calibration.pk}: the {calibration.profile_name} profile, with a "
            f"false-alarm budget of {percent(report.budget)}.\n"
        )
        console.print(_table(report), soft_wrap=False)
        console.print("\nWith 95% intervals:")
        for name, figures in (("current", report.current.figures), (_BEST, report.cross_validated)):
            if figures:
                caught, alarms = map(_bracketed, (figures.caught, figures.false_alarms))
                console.print(f"  {name}: caught {caught}, false alarms {alarms}")
    for line in (*report.notes, "", report.message) if report.notes else [report.message]:
        console.print(line)
    if best := report.recommendation:
        for move, meaning in calibration.moves(best.changes).items():
            console.print(f"  {move:<28}{meaning}")
    command = f"cogneti calibrate --project {shlex.quote(calibration.project.name)}"
    command += f" --id {calibration.pk}"
    if calibration.applied:
        console.print(f"“{calibration.applied}” is applied. To undo that: {command} --rollback")
    elif best:
        console.print(f"To apply it: {command} --budget {100 * report.budget:g}% --apply")


def _table(report: CalibrationReport) -> Table:
    columns = (Column(heading, justify="right") for heading in _cells(report.current.figures))
    table = Table(
        Column("Thresholds", no_wrap=True),
        *columns,
        box=box.SIMPLE_HEAD,
        padding=(0, 0, 0, 1),
        pad_edge=False,
        show_edge=False,
    )
    for each in report.distinct:
        stands_out = each.name in (report.current.name, report.recommended)
        table.add_row(each.name, *_cells(each.figures).values(), style="bold" if stands_out else "")
    if report.cross_validated:
        table.add_row()
        table.add_row(_BEST, *_cells(report.cross_validated).values())
    return table


def _cells(figures: ReplayFigures) -> dict[str, str]:
    """By heading."""
    shares = {"Caught": figures.caught, "False\nalarms": figures.false_alarms}
    rates = {
        "False\nper\nsession": figures.false_per_session,
        "Per\n1,000\nsteps": figures.false_per_1000_steps,
    }
    return {
        **{name: str(share or "unknown") for name, share in shares.items()},
        **{name: "unknown" if rate is None else f"{rate:.2f}" for name, rate in rates.items()},
        **({"Dismissed\nagain": str(again)} if (again := figures.dismissed_again) else {}),
        "Steps\nsaved,\nat most": compact(figures.steps_saved_at_most),
        "Tokens\nsaved,\nat most": compact(figures.tokens_saved_at_most),
    }


def _bracketed(share: SessionShare | None) -> str:
    return f"{share} ({share.interval})" if share else "unknown"
