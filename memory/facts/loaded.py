"""The instruction files that a session's host has loaded by itself."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from memory.facts.models import InstructionFile
from monitor.lib.instructions import Loaded, line_marks
from monitor.models import Session
from monitor.sessions import signals


def files_loaded(session: Session) -> QuerySet[InstructionFile]:
    files = InstructionFile.objects.filter(project=session.project_id)
    return files.filter(hosts_at_start__contains=[session.host]).order_by("path")


@receiver(signals.instructions_asked)
def lines_loaded(session: Session, **_: Any) -> list[Loaded]:
    return [
        Loaded(file.path, line_marks(file.text), set(file.line_marks))
        for file in files_loaded(session)
    ]
