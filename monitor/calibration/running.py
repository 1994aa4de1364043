"""Starts, advances and cancels a calibration. Each session is committed as it is replayed."""

import time

import msgspec
from django.db import OperationalError, transaction
from django.db.models import Count, F, Max, QuerySet
from django.utils import timezone

from monitor import live
from monitor.accounts import audit
from monitor.accounts.projects import project_locked
from monitor.calibration.candidates import candidates_around, profiles_of
from monitor.calibration.judging import RULE_DETECTORS, Hindsight, Span, scores_of
from monitor.calibration.models import Calibration, CalibrationStatus, Trial
from monitor.calibration.report import DEFAULT_BUDGET
from monitor.calibration.sampling import SESSION_EVENTS, SESSION_STEPS, sample_draw
from monitor.cleaning import CleanEvent, parse_event
from monitor.engine import Profile
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.lib.errors import ConflictError
from monitor.models import Project, Session, Source
from monitor.sessions.baselines import baselines_refresh

TOPIC = "calibration"


def profile_most_used(project: Project) -> str:
    counts = project.sessions.values_list("profile_name").annotate(count=Count("pk"))
    most = counts.order_by("-count", "profile_name").first()
    return most[0] if most else DEFAULT_PROFILE.name


@transaction.atomic
def calibration_start(
    *, project: Project, actor: audit.Actor, profile_name: str = "", budget: float = DEFAULT_BUDGET
) -> Calibration:
    """Only draws the sample. The caller has it advanced, by a worker or on the spot."""
    profile_name = profile_name or profile_most_used(project)
    drawn, left_out = sample_draw(project, profile_name)
    project = project_locked(project)
    baselines_refresh(project=project)  # With no server, nothing has done so since an import.
    project.refresh_from_db()
    if other := running().filter(project=project, profile_name=profile_name).first():
        raise ConflictError(f"Calibration {other.pk} is still running. Wait for it, or cancel it.")
    profile = msgspec.structs.replace(project.profile(profile_name), muted=tuple(project.muted))
    calibration = project.calibrations.create(
        profile_name=profile_name,
        profile=msgspec.to_builtins(profile),
        candidates=candidates_around(profile),
        budget=budget,
        left_out=left_out,
        sessions=len(drawn),
        status=CalibrationStatus.RUNNING if drawn else CalibrationStatus.DONE,
        started_by=str(actor),
    )
    Trial.objects.bulk_create(Trial(calibration=calibration, **each._asdict()) for each in drawn)
    live.changed(project.pk, TOPIC)
    return calibration


def calibration_advance(*, calibration: Calibration, seconds: float) -> bool:
    """Replays for about this long. False once it is over, or if someone else is at it."""
    deadline = time.monotonic() + seconds
    try:
        profiles = profiles_of(calibration.starting_profile, calibration.candidates)
        while _replay_next(calibration, profiles):
            if time.monotonic() >= deadline:
                return True
    except OperationalError:
        raise  # The database will be back, and the calibration resumed.
    except Exception:
        _end(calibration, CalibrationStatus.FAILED)
        raise
    return False


@transaction.atomic
def calibration_cancel(*, calibration: Calibration, actor: audit.Actor) -> Calibration:
    if not _end(calibration, CalibrationStatus.CANCELLED):
        raise ConflictError(f"Calibration {calibration.pk} is not running.")
    audit.record(actor, "cancelled", calibration, project=calibration.project)
    calibration.refresh_from_db()
    return calibration


def running() -> QuerySet[Calibration]:
    return Calibration.objects.filter(status=CalibrationStatus.RUNNING)


@transaction.atomic
def _replay_next(calibration: Calibration, profiles: list[Profile]) -> bool:
    own = running().filter(pk=calibration.pk)
    waiting = Trial.objects.filter(calibration__in=own, scores__isnull=True).order_by("pk")
    if (next_id := waiting.values_list("pk", flat=True).first()) is None:
        _end(calibration, CalibrationStatus.DONE)
        return False
    # All reach for the same row, so a second copy of the task stops. A dead one's lock is gone.
    trial = waiting.filter(pk=next_id).select_for_update(skip_locked=True).first()
    if trial is None:
        return False
    _replay_trial(trial=trial, profiles=profiles)
    own.update(replayed=F("replayed") + 1, advanced_at=timezone.now())
    live.changed(calibration.project_id, TOPIC)
    return True


def _end(calibration: Calibration, status: CalibrationStatus) -> bool:
    if ended := running().filter(pk=calibration.pk).update(status=status):
        live.changed(calibration.project_id, TOPIC)
    return bool(ended)


def _replay_trial(*, trial: Trial, profiles: list[Profile]) -> None:
    trial.scores = []
    if session := Session.objects.filter(pk=trial.session_id or 0, pruned_at=None).first():
        stored = session.events.filter(
            seq__lte=min(session.event_count, SESSION_EVENTS), step__lte=SESSION_STEPS
        )
        rows = list(stored.order_by("seq").values_list("data", "step"))
        hindsight = _hindsight(session, trial.outcome)
        trial.troubled, trial.sound = hindsight.troubled, hindsight.sound
        trial.steps = rows[-1][1] if rows else 0
        trial.has_usage = session.tokens is not None
        trial.scores = scores_of(
            (CleanEvent(data, parse_event(data)) for data, _ in rows),
            profiles,
            hindsight,
            steps=session.steps,
            tokens=session.total_tokens or 0,
        )
    trial.save()


def _hindsight(session: Session, outcome: str) -> Hindsight:
    reviewed = session.reflections.exclude(decided_by="").exclude(detector__in=RULE_DETECTORS)
    reviews = [
        (r.was_dismissed, Span(r.since_step, r.step)) for r in reviewed.select_related("injection")
    ]
    told = session.injections.filter(source__in=[Source.REFLECTION, Source.OPERATOR])
    return Hindsight(
        outcome=outcome,
        approved=tuple(span for dismissed, span in reviews if not dismissed),
        dismissed=tuple(span for dismissed, span in reviews if dismissed),
        told_step=told.aggregate(step=Max("sent_step", default=-1))["step"],
    )
