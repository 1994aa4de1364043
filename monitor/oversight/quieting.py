"""Mutes a detector in a project whose operators keep dismissing it."""

from monitor.accounts.projects import project_locked
from monitor.models import Project
from monitor.models.projects import DISMISSALS_TO_QUIET
from monitor.oversight.settings import project_update


def verdict_count(*, project: Project, detector: str, dismissed: bool) -> None:
    """One approval starts the count again, and so does taking the mute off."""
    project = project_locked(project)
    streak = project.dismissals.get(detector, 0) + 1 if dismissed else 0
    if detector in project.muted:
        return
    Project.objects.filter(pk=project.pk).update(dismissals=project.dismissals | {detector: streak})
    if streak >= DISMISSALS_TO_QUIET:
        actor = f"Cogneti, after {streak} dismissals in a row,"
        muted = sorted([*project.muted, detector])
        project_update(project=project, changes={"muted": muted}, actor=actor)
