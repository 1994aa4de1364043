"""Records which sessions read each fact, and corrects them if it is later refuted."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from memory.facts.checking.verdicts import Status
from memory.facts.models import Cause, Exposure, Fact
from monitor import outbox
from monitor.engine.text import framed, quote
from monitor.models import Injection, Origin, Project, Session, Source
from monitor.models import Status as Delivery

MAX_INJECTED = 2000
_UNTIL_IT_RESUMES = timedelta(days=36_500)
_BRIEFED = re.compile(r"^- \[fact (\d+), ", re.MULTILINE)
_FALLEN = "Correction: do not rely on what follows, and check any work that you based on it."
_RESTORED = "An earlier correction is withdrawn. These facts stand again:"


def exposures_record(
    *, fact_ids: Iterable[int], session_key: str, step: int, read_at: datetime
) -> None:
    rows = [
        Exposure(fact_id=fact_id, session_key=session_key, step=step, read_at=read_at)
        for fact_id in sorted(fact_ids)
    ]
    Exposure.objects.bulk_create(rows, ignore_conflicts=True)


def out_of_date() -> QuerySet[Exposure]:
    """The exposures whose fact was refuted or restored since the session last heard of it."""
    # A reader on another branch may rightly be given a fact that the project's branch refutes.
    since_read = Q(fact__status_since__gt=F("read_at")) | Q(fact__retraction__isnull=False)
    fallen = Q(fact__status=Status.REFUTED, corrected_at=None) & since_read
    risen = ~Q(fact__status=Status.REFUTED) & Q(corrected_at__isnull=False)
    readers = Session.objects.filter(
        project=OuterRef("fact__project"),
        key=OuterRef("session_key"),
        origin__in=[Origin.LIVE, Origin.DEMO],
    )
    return Exposure.objects.filter(fallen | risen, Exists(readers))


@transaction.atomic
def corrections_send(project: Project, session_key: str = "") -> None:
    due = out_of_date().filter(fact__project=project)
    briefings = Injection.objects.filter(
        session__project=project,
        source=Source.FACT,
        status=Delivery.QUEUED,
        text__contains="\n- [fact ",
    )
    concerned = Q(key__in=due.values("session_key")) | Q(pk__in=briefings.values("session"))
    sessions = project.sessions.filter(concerned).order_by("pk").defer("engine_state")
    if session_key:
        sessions = sessions.filter(key=session_key)
    for session in sessions.select_for_update(no_key=True):
        for briefing in briefings.filter(session=session):
            _amend(briefing, session)
        exposures = due.filter(session_key=session.key).select_related("fact__retraction")
        _correct(session, list(exposures.order_by("fact")))


def _amend(briefing: Injection, session: Session) -> None:
    """A briefing that still waits loses the facts that have fallen since it was written."""
    demoted = ~Q(status=Status.VERIFIED) & Q(status_since__gt=briefing.created_at)
    fallen = Fact.objects.filter(
        demoted | Q(held_for__isnull=False), pk__in=_BRIEFED.findall(briefing.text)
    )
    outbox.injection_shorten(briefing, [f"- [fact {fact.pk}, " for fact in fallen])
    Exposure.objects.filter(fact__in=fallen, session_key=session.key).delete()


def _correct(session: Session, exposures: list[Exposure]) -> None:
    by_heading = defaultdict(list)
    for exposure in exposures:
        by_heading[_RESTORED if exposure.corrected_at else _FALLEN].append(exposure)
    for heading, group in by_heading.items():
        text = _listed(heading, [each.fact for each in group])
        outbox.injection_create(
            session=session, source=Source.FACT, text=framed(text), lifetime=_UNTIL_IT_RESUMES
        )
        told = Exposure.objects.filter(pk__in=[each.pk for each in group])
        told.update(corrected_at=timezone.now() if heading == _FALLEN else None)


def _listed(heading: str, facts: list[Fact]) -> str:
    text = heading
    for at, fact in enumerate(facts):
        line = f"\n- Fact {fact.pk}, {quote(fact.text, 300)}{_what_happened(fact)}"
        if len(text + line) > MAX_INJECTED - 300:
            rest = ", ".join(str(each.pk) for each in facts[at : at + 20])
            return f"{text}\n- And {len(facts) - at} more, among them {rest}. Load the facts again."
        text += line
    return text


def _what_happened(fact: Fact) -> str:
    if receipt := fact.retraction:
        successor = f" Fact {fact.superseded_by_id} replaces it." if fact.superseded_by_id else ""
        who, why = quote(receipt.actor, 60), quote(receipt.reason, 300)
        return f", was {fact.cause} by {who}: {why}.{successor}"
    if fact.cause != Cause.CODE:
        return ""
    why = quote(fact.why_refuted, 200)
    return f", is refuted by the code on the project's branch at {fact.commit[:10]}: {why}."
