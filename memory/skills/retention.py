"""Skills, good and negative, outlive sessions. The record of attempts and errors does not."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import F, Func, Q, QuerySet, TextField, Value
from django.db.models.functions import Replace
from django.dispatch import receiver

from memory.skills.models import Artifact, Failure, Occurrence, Outcome, Run, Scan, Trace
from monitor.engine.text import quote
from monitor.models import Injection, Project, Session, Source
from monitor.sessions import signals


@receiver(signals.expiring)
def expired(project: Project, before: datetime, **_: Any) -> list[QuerySet[Any]]:
    # A skill's weight rests on its passes and failures.
    weighs = Q(skill__isnull=False, outcome__in=[Outcome.PASSED, Outcome.FAILED])
    return [
        Trace.objects.filter(project=project, created_at__lt=before).exclude(weighs),
        Occurrence.objects.filter(project=project, at__lt=before),
        Run.objects.filter(project=project, requested_at__lt=before),
    ]


@receiver(signals.sessions_renumbered)
def forget_steps(ids: Collection[int], **_: Any) -> None:
    """Errors are stored by step. The next scan finds them again."""
    for model in (Occurrence, Scan):
        model.objects.filter(session__in=ids).delete()


@receiver(signals.sessions_deleting)
def forget_sessions(project: Project, sessions: QuerySet[Session], **_: Any) -> None:
    for model in (Artifact, Trace):
        model.objects.filter(session__in=sessions).delete()
    Failure.objects.filter(session__in=sessions).update(context="")
    # Other sessions were told the calls that got these past an error.
    advice = Injection.objects.filter(session__project=project, source=Source.SKILL)
    errors = Occurrence.objects.filter(project=project).exclude(remedy=[])
    calls = errors.values_list(Func(F("remedy"), function="unnest", output_field=TextField()))
    theirs = calls.filter(session__in=sessions).difference(calls.exclude(session__in=sessions))
    for (call,) in theirs:
        without = Replace("text", Value(quote(call)), Value("(deleted)"))
        advice.filter(text__contains=quote(call)).update(text=without)
