from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, open_project
from monitor.calibration.report import DEFAULT_BUDGET
from monitor.engine import PROFILES
from monitor.lib.errors import CognetiError

app = typer.Typer()


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    # A bare 1 is more likely meant as 1% than as all.
    if not (0 <= share < 1 or (share == 1 and text.endswith("%"))):
        raise CognetiError(f"--budget must be a share such as 5% or 0.05, not {text!r}")
    return round(share, 6)


@app.command()
def calibrate(
    project: ProjectName = "default",
    budget: Annotated[
        str,
        typer.Option(
            metavar="SHARE",
            help="Successful sessions that may get a false reflection.",
            show_default=f"{DEFAULT_BUDGET:.0%}",
        ),
    ] = "",
    profile: Annotated[
        str, typer.Option(metavar="NAME", help=" or ".join(PROFILES), show_default="the most used")
    ] = "",
    earlier: Annotated[
        int | None, typer.Option("--id", help="Use this earlier calibration, with no new replay.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Apply the recommendation.")] = False,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Undo the last one applied.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Replay the stored sessions under other thresholds, and recommend a profile."""
    share = _share(budget.strip()) if budget else None
    if profile and profile not in PROFILES:
        raise CognetiError(f"there is no profile {profile!r}; choose {' or '.join(PROFILES)}")
    if apply and rollback:
        raise CognetiError("choose one of --apply and --rollback")
    with open_project(project) as target:
        from monitor.accounts.audit import COMMAND_LINE
        from monitor.calibration import applying, terminal
        from monitor.calibration.schemas import CalibrationOut, RollbackOut

        chosen = None if earlier is None else terminal.numbered(target, earlier)
        if rollback:
            chosen = chosen or terminal.last_applied(target, profile)
            kept = applying.calibration_roll_back(calibration=chosen, actor=COMMAND_LINE)
            print(
                RollbackOut(kept=kept).model_dump_json() if as_json else applying.rolled_back(kept)
            )
            return
        chosen = terminal.followed(chosen) if chosen else terminal.run(target, profile, share)
        chosen.budget = chosen.budget if share is None else share
        if not (report := chosen.report()):
            raise CognetiError(f"{chosen} did not finish: its status is {chosen.status}")
        if apply and report.recommended:
            applying.calibration_apply(calibration=chosen, actor=COMMAND_LINE, budget=share)
        if as_json:
            print(CalibrationOut.from_orm(chosen).model_dump_json())
        else:
            terminal.describe(chosen, report)
