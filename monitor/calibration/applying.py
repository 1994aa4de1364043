"""Puts a candidate's thresholds in force, and takes them back. Neither undoes a person's edit."""

from django.db import transaction
from django.utils import timezone

from monitor import live
from monitor.accounts import audit
from monitor.accounts.projects import project_locked
from monitor.calibration.candidates import Thresholds, tunable
from monitor.calibration.models import Calibration, CalibrationStatus
from monitor.calibration.running import TOPIC
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import Project
from monitor.oversight.settings import project_update


@transaction.atomic
def calibration_apply(
    *,
    calibration: Calibration,
    actor: audit.Actor,
    candidate: str = "",
    budget: float | None = None,
) -> Calibration:
    """Without a `candidate`, applies the recommended one. A `budget` replaces its own."""
    project = project_locked(calibration.project)
    calibration.refresh_from_db()
    if calibration.status != CalibrationStatus.DONE:
        raise ConflictError(f"Calibration {calibration.pk} has not finished.")
    if calibration.applied:
        raise ConflictError(f"“{calibration.applied}” is already applied. Roll it back first.")
    if moved := moved_since(calibration, project):
        raise ConflictError(
            f"The thresholds have changed since this calibration began ({', '.join(moved)}). "
            "Calibrate again."
        )
    calibration.budget = calibration.budget if budget is None else budget
    name = candidate or _recommended(calibration)
    changes = _changes(calibration, name)
    calibration.replaced = project.thresholds.get(calibration.profile_name, {})
    calibration.applied, calibration.applied_at = name, timezone.now()
    _put_in_force(calibration, project, calibration.replaced | changes, actor, "applied")
    return calibration


@transaction.atomic
def calibration_roll_back(*, calibration: Calibration, actor: audit.Actor) -> list[str]:
    """Returns the thresholds that it leaves alone, because someone has changed them since."""
    project = project_locked(calibration.project)
    calibration.refresh_from_db()
    if not calibration.applied:
        raise ConflictError(f"Calibration {calibration.pk} is not applied.")
    siblings = project.calibrations.filter(profile_name=calibration.profile_name)
    if later := siblings.filter(applied_at__gt=calibration.applied_at).first():
        raise ConflictError(
            f"Calibration {later.pk} was applied on top of it. Roll that back first."
        )
    own = project.thresholds.get(calibration.profile_name, {})
    changes = _changes(calibration, calibration.applied)
    kept = sorted(field for field, value in changes.items() if own.get(field) != value)
    undone = changes.keys() - set(kept)
    restored = {field: value for field, value in own.items() if field not in undone}
    restored |= {field: value for field, value in calibration.replaced.items() if field in undone}
    calibration.applied, calibration.applied_at, calibration.replaced = "", None, {}
    _put_in_force(calibration, project, restored, actor, "rolled back")
    return kept


def rolled_back(kept: list[str]) -> str:
    if kept:
        return f"Rolled back, except for what has been changed since: {', '.join(kept)}."
    return "Rolled back. The earlier thresholds are in force again."


def moved_since(calibration: Calibration, project: Project) -> list[str]:
    return _differences(
        tunable(calibration.starting_profile), tunable(project.profile(calibration.profile_name))
    )


def _differences(old: Thresholds, new: Thresholds) -> list[str]:
    return [f"{field}: {old[field]} → {new[field]}" for field in new if old[field] != new[field]]


def _recommended(calibration: Calibration) -> str:
    if (report := calibration.report()) and report.recommended:
        return report.recommended
    raise ConflictError("This calibration recommends no change.")


def _changes(calibration: Calibration, name: str) -> Thresholds:
    for each in calibration.candidates:
        if each["name"] == name and each["changes"]:
            return dict(each["changes"])
    raise CognetiError("`candidate` must name one of this calibration's other thresholds.")


def _put_in_force(
    calibration: Calibration, project: Project, own: Thresholds, actor: audit.Actor, action: str
) -> None:
    name = calibration.profile_name
    thresholds = {
        each: values for each, values in (project.thresholds | {name: own}).items() if values
    }
    updated = project_update(project=project, changes={"thresholds": thresholds})
    calibration.save()
    moved = _differences(tunable(project.profile(name)), tunable(updated.profile(name)))
    subject = f"{calibration}, for the {name} profile"
    audit.record(actor, action, subject, project=project, detail="\n".join(moved))
    live.changed(project.pk, TOPIC)
