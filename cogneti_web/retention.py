from typing import Any

from django.dispatch import receiver

from monitor.models import AlertKind, Project
from monitor.sessions import signals


@receiver(signals.sessions_deleting)
def forget_digest(project: Project, **_: Any) -> None:
    """It may quote their errors and branches. Its row stays, or it would be sent again."""
    project.alerts.filter(kind=AlertKind.DIGEST).update(text="The digest of the past week.")
