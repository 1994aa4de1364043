"""How sessions turned out, by the word of an operator, a report, the host or git, in that order."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from monitor import live
from monitor.accounts import audit
from monitor.cleaning.values import clean_text
from monitor.engine.text import one_line, quote
from monitor.lib.errors import CognetiError
from monitor.models import Project, Session, Verdicts

# On a branch that lives for ever, today's test run says nothing of last month's sessions.
BRANCH_MEMORY = timedelta(days=7)
# Later than this, a report with no new work behind it is about someone else's commit.
RERUN_WITHIN = timedelta(days=1)
_BRANCH_LENGTH = 200


def outcome_from_host(session: Session, outcome: str) -> None:
    """From the host. The caller holds the lock on the session, and saves it."""
    verdicts = Verdicts.objects.filter(session=session).first()
    if verdicts:
        verdicts.by_host = outcome
        verdicts.save(update_fields=["by_host"])
    session.outcome = verdicts.in_force if verdicts else outcome


@transaction.atomic
def outcome_from_git(*, session: Session, outcome: str) -> None:
    def note(verdicts: Verdicts) -> None:
        verdicts.by_git = outcome

    _change(session.project, [session.pk], note)


@transaction.atomic
def outcome_mark(*, session: Session, outcome: str, actor: audit.Actor) -> None:
    """Sets the outcome by an operator's decision. An empty `outcome` clears it."""

    def mark(verdicts: Verdicts) -> None:
        verdicts.by_operator = outcome

    _change(session.project, [session.pk], mark)
    action = f"marked as a {outcome}" if outcome else "took back the outcome of"
    audit.record(actor, action, session, project=session.project)


@transaction.atomic
def outcome_report(*, session: Session, outcome: str, actor: audit.Actor) -> Session:
    """Sets the outcome that a program, such as CI, reports. An empty `outcome` clears it."""
    [session] = _report(session.project, [session.pk], outcome, timezone.now())
    action = f"reported the {outcome} of" if outcome else "took back the outcome of"
    audit.record(actor, action, session, project=session.project)
    return session


@transaction.atomic
def branch_report(
    *, project: Project, branch: str, outcome: str, actor: audit.Actor
) -> list[Session]:
    """Reports on the work done on `branch` since its last report, or else corrects that report."""
    branch = one_line(clean_text(branch).strip().removeprefix("refs/heads/"), _BRANCH_LENGTH)
    if not branch:
        raise CognetiError("`branch` is empty.")
    judged, when = _judged(project.sessions.filter(branch__in=[branch, f"refs/heads/{branch}"]))
    sessions = _report(project, judged.values_list("pk", flat=True), outcome, when)
    if sessions:
        subject, detail = f"the branch {quote(branch)}", f"sessions: {len(sessions)}"
        audit.record(actor, f"reported the {outcome} of", subject, project=project, detail=detail)
    return sessions


def _judged(on_branch: QuerySet[Session]) -> tuple[QuerySet[Session], datetime]:
    """The sessions that a report is about, and its date. A rerun keeps that of the first run."""
    now, reported = timezone.now(), Q(verdicts__by_report__gt="")
    latest = on_branch.aggregate(
        event=Max("last_event_at"), report=Max("verdicts__reported_at", filter=reported)
    )
    recent = on_branch.filter(last_event_at__gte=(latest["event"] or now) - BRANCH_MEMORY)
    new_work = recent.exclude(reported & Q(verdicts__reported_step=F("steps")))
    if latest["report"] and now - latest["report"] < RERUN_WITHIN and not new_work.exists():
        return on_branch.filter(reported, verdicts__reported_at=latest["report"]), latest["report"]
    return new_work, now


def _report(project: Project, ids: Iterable[int], outcome: str, when: datetime) -> list[Session]:
    def report(verdicts: Verdicts) -> None:
        verdicts.by_report, verdicts.reported_at = outcome, when
        verdicts.reported_step = verdicts.session.steps

    return _change(project, ids, report)


def _change(
    project: Project, ids: Iterable[int], change: Callable[[Verdicts], None]
) -> list[Session]:
    chosen = project.sessions.filter(pk__in=list(ids)).defer("engine_state")
    sessions = list(chosen.order_by("pk").select_for_update(no_key=True))
    stored = Verdicts.objects.in_bulk([session.pk for session in sessions])
    for session in sessions:
        verdicts = stored.get(session.pk) or Verdicts(by_host=session.outcome)
        verdicts.session = session
        change(verdicts)
        verdicts.save()
        session.outcome = verdicts.in_force
        session.save(update_fields=["outcome"])
    if sessions:
        live.sessions_changed(project.pk, [session.pk for session in sessions])
    return sessions
