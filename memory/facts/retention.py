"""Facts and their receipts belong to the project, and outlive the sessions that wrote them."""

import shutil
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from memory.facts.models import Change, Exposure, Fact, Tally
from memory.facts.repository import data_folder
from monitor.models import Project, Session
from monitor.sessions import signals


@receiver(signals.expiring)
def expired(project: Project, before: datetime, **_: Any) -> list[QuerySet[Any]]:
    old = Tally.objects.filter(project=project, minute__lt=before)
    return [old.exclude(pk__in=old.order_by("-minute")[:1])]  # The last of them still held then.


@receiver(signals.sessions_deleting)
def forget_sessions(project: Project, sessions: QuerySet[Session], **_: Any) -> None:
    theirs = {"session_key__in": sessions.values("key")}
    Exposure.objects.filter(fact__project=project, **theirs).delete()
    Fact.objects.filter(project=project, **theirs).update(session_key="")
    Change.objects.filter(fact__project=project, **theirs).update(session_key="")


@receiver(signals.project_deleted)
def remove_code(project: Project, **_: Any) -> None:
    """Outlines go by content and not by project, so the other projects parse theirs again."""
    outlines = [data_folder("outlines")] if project.repo else []
    for folder in [*data_folder("mirrors").glob(f"{project.pk}-*"), *outlines]:
        shutil.rmtree(folder, ignore_errors=True)
