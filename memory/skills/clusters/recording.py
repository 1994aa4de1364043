"""Collects errors. Sessions are read after the fact, so that no hook waits for it."""

from time import monotonic

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from memory.skills.attempts import Attempt
from memory.skills.clusters import episodes, naming
from memory.skills.models import Occurrence, Scan
from monitor import live
from monitor.cleaning import parse_event
from monitor.engine.events import ToolCall
from monitor.engine.text import one_line
from monitor.models import Session

TOPIC = "clusters"
CALLS_PER_SCAN = 300
SESSIONS_PER_SCAN = 300


def attempt_error_record(*, attempt: Attempt, cause: str, error: str) -> None:
    line = one_line(error.partition("\n")[0])
    if line == "AssertionError":
        line = "An assertion failed."
    Occurrence.objects.create(
        project=attempt.project,
        **naming.name(line, cause.replace("_", " ").capitalize())._asdict(),
        example=line,
        subject=one_line(attempt.stored_task),
        model=attempt.model,
        attempted_in=attempt.session,
    )
    live.changed(attempt.project.pk, TOPIC)


def sessions_scan(sessions: QuerySet[Session], *, seconds: float) -> None:
    """Reads the calls that are new, latest session first, until the time is up."""
    deadline = monotonic() + seconds
    behind = sessions.alias(scanned=Coalesce("error_scan__steps", 0)).filter(steps__gt=F("scanned"))
    latest = behind.only("project", "model", "steps", "cwd").order_by("-last_event_at")
    for session in latest[:SESSIONS_PER_SCAN]:
        while _scan(session):
            if monotonic() > deadline:
                return


@transaction.atomic
def _scan(session: Session) -> bool:
    """Whether there was anything to read."""
    scan = Scan.objects.filter(session=session).first() or Scan(session=session)
    if scan.steps >= session.steps:
        return False
    # The last errors are read again, as their remedy may have come since.
    steps = (scan.steps + 1 - episodes.HORIZON, min(scan.steps + CALLS_PER_SCAN, session.steps))
    stored = session.events.filter(type="tool_call", step__range=steps).order_by("step")
    calls = [
        episodes.read(step, event, [pattern["detector"] for pattern in patterns])
        for step, data, patterns in stored.values_list("step", "data", "reading__patterns")
        if isinstance(event := parse_event(data), ToolCall)
    ]
    found = [
        _occurrence(session, call, remedy) for call, remedy in episodes.errors(calls, session.cwd)
    ]
    # Taken last, so that a hook waits for the writes only. It keeps two scans apart.
    free = Session.objects.select_for_update(no_key=True, skip_locked=True)
    if not free.filter(pk=session.pk).exists():
        return False
    Occurrence.objects.filter(session=session, step__in=[call.step for call in calls]).delete()
    Occurrence.objects.bulk_create(found)
    scan.steps = steps[1]
    scan.save()
    if found:
        live.changed(session.project_id, TOPIC)
    return True


def _occurrence(session: Session, call: episodes.Call, remedy: list[str]) -> Occurrence:
    now = timezone.now()
    return Occurrence(
        project_id=session.project_id,
        session=session,
        step=call.step,
        **naming.name(call.result.error, "Tool error")._asdict(),
        example=call.result.error,
        subject=call.action.label,
        model=session.model,
        remedy=remedy,
        at=min(call.event.time or now, now),
    )
