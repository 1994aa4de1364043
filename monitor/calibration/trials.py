"""Replays one stored session."""

from django.db.models import Max

from monitor.calibration.judging import RULE_DETECTORS, Hindsight, Span, scores_of
from monitor.calibration.models import Trial
from monitor.calibration.sampling import SESSION_EVENTS, SESSION_STEPS
from monitor.cleaning import CleanEvent, parse_event
from monitor.engine import Profile
from monitor.models import Session, Source, Status


def trial_run(*, trial: Trial, profiles: list[Profile]) -> None:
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
    reviews = list(reviewed.values_list("injection__status", "since_step", "step"))
    told = session.injections.filter(source__in=[Source.REFLECTION, Source.OPERATOR])
    return Hindsight(
        outcome=outcome,
        approved=tuple(Span(*steps) for status, *steps in reviews if status != Status.DISMISSED),
        dismissed=tuple(Span(*steps) for status, *steps in reviews if status == Status.DISMISSED),
        told_step=told.aggregate(step=Max("sent_step", default=-1))["step"],
    )
