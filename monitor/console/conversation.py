"""A session in the order that it happened, a stretch at a time, and the way to any part of it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from monitor.console.entries import Entry, entry_of
from monitor.engine.detectors import DETECTORS
from monitor.models import Event, Injection, Reflection, Session
from monitor.sessions import search

STRETCH = 120  # Events.
MOST_INSERTS = 100
_LONG_PAUSE = timedelta(minutes=30)
_TURN_ENDS = ("stop", "session_end")
_JUDGES = [name for name, detector in DETECTORS.items() if detector.judges_replies()]

Insert = Injection | Session  # A text that the agent got, or a subagent that it started.


@dataclass
class Stretch:
    session: Session
    entries: list[tuple[list[Insert], Entry]]  # Each with what came just before it.
    trailing: list[Insert]  # What came after the session's last event.
    earlier: int  # The number of the event before these, or 0.
    last: Event | None  # What the next stretch follows.
    has_later: bool


def _shown(session: Session) -> QuerySet[Event]:
    return session.events.exclude(type="usage").defer("search", "profile")


def stretch_around(session: Session, seq: int) -> Stretch:
    """With a few events above that one, or as many as fill the stretch near the end."""
    numbers = _shown(session).values_list("seq", flat=True)
    following = len(numbers.filter(seq__gte=seq).order_by("seq")[: STRETCH * 3 // 4])
    above = numbers.filter(seq__lt=seq).order_by("-seq")[STRETCH - following :]
    return stretch(session, after=next(iter(above[:1]), 0))


def stretch_upto(session: Session, seq: int) -> Stretch:
    above = _shown(session).filter(seq__lte=seq).order_by("-seq").values_list("seq", flat=True)
    return stretch(session, after=next(iter(above[STRETCH : STRETCH + 1]), 0), upto=seq)


def stretch(session: Session, *, after: int, upto: int | None = None) -> Stretch:
    events = _shown(session)
    previous = events.filter(seq__lte=after).order_by("seq").last()
    found = list(events.filter(seq__gt=after).order_by("seq")[: STRETCH + 1])
    kept = [event for event in found[:STRETCH] if upto is None or event.seq <= upto]
    has_later = len(found) > len(kept)
    entries = [entry_of(event, session.cwd) for event in kept]
    before = entry_of(previous, session.cwd) if previous else None
    _relate(session, before, entries)

    waiting = _inserts(session, before)
    placed = []
    for entry in entries:
        due = [insert for insert in waiting if _precedes(insert, entry)]
        waiting = [insert for insert in waiting if insert not in due]
        placed.append((due, entry))
    trailing = [] if has_later else waiting
    earlier = previous.seq if previous else 0
    return Stretch(session, placed, trailing, earlier, kept[-1] if kept else previous, has_later)


def _relate(session: Session, before: Entry | None, entries: list[Entry]) -> None:
    """Gives each entry what only its neighbours can tell."""
    calls = session.events.filter(type="tool_call", step=before.stored.step if before else 0)
    health = calls.values_list("reading__health", flat=True).first()
    time, stopped = (before.event.time, before.steps_in) if before else (None, False)
    steps = {entry.stored.step for entry in entries if entry.stored.type in _TURN_ENDS}
    faults = dict(_reply_faults(session).filter(step__in=steps))
    for entry in entries:
        entry.reply_fault = faults.get(entry.stored.seq, "")
        if entry.reading:
            entry.change = 0 if health is None else entry.reading["health"] - health
            health = entry.reading["health"]
        if time and entry.event.time and entry.event.time - time > _LONG_PAUSE:
            entry.pause = (entry.event.time - time).total_seconds()
        time = entry.event.time or time
        if entry.is_persons:
            entry.steps_in, stopped = stopped, False
        elif entry.stored.type in ("message", "tool_call") and not entry.status:
            stopped = False
        else:
            stopped |= entry.steps_in


def _inserts(session: Session, before: Entry | None) -> list[Insert]:
    """The first of those that come after `before`."""
    told = session.injections.filter(sent_step__gte=before.stored.step if before else 0)
    told = told.select_related("reflection").order_by("sent_at", "pk")
    subagents = session.project.sessions.filter(parent_key=session.key).exclude(parent_key="")
    subagents = subagents.defer("engine_state", "profile").order_by("started_at", "pk")
    if before and before.event.time:
        subagents = subagents.filter(started_at__gte=before.event.time)
    found: list[Insert] = [*told[:MOST_INSERTS], *subagents[:MOST_INSERTS]]
    return [insert for insert in found if not (before and _precedes(insert, before))]


def _precedes(insert: Insert, entry: Entry) -> bool:
    def is_before(moment: datetime | None) -> bool:
        return bool(moment and entry.event.time and moment < entry.event.time)

    if isinstance(insert, Session):
        return is_before(insert.started_at)
    # The host's clock may differ from ours, so the step counts first.
    if entry.stored.step != insert.sent_step:
        return entry.stored.step > (insert.sent_step or 0)
    return entry.stored.type != "tool_call" and is_before(insert.sent_at)


def _reply_faults(session: Session) -> QuerySet[Reflection, tuple[int, str]]:
    """The event that ended each turn, and the evidence. They have the step of the call before."""
    at_step = session.events.filter(step=OuterRef("step"))
    detector = Cast(KT("reading__reflection__pattern__detector"), TextField())
    told = at_step.alias(detector=detector)
    end = at_step.filter(type__in=_TURN_ENDS).order_by("seq").values("seq")[:1]
    found = session.reflections.filter(detector__in=_JUDGES)
    of_replies = found.exclude(Exists(told.filter(detector=OuterRef("detector"))))
    return of_replies.annotate(seq=Subquery(end)).values_list("seq", "evidence")


def seq_of_step(session: Session, step: int) -> int:
    """Of the first call that is still kept from that step on."""
    calls = session.events.filter(type="tool_call", step__gte=step).order_by("step")
    return calls.values_list("seq", flat=True).first() or session.event_count


def landmarks(session: Session, kind: str) -> QuerySet[Event]:
    """Each has the `reply`, which is the next thing that a person typed."""
    by_others = Q(data__has_key="by", data__by__in=["host", "cogneti"])
    typed, denied = Q(type="prompt") & ~by_others, Q(type="approval", data__status="denied")
    unfinished = Q(data__has_key="status", data__status__in=["cancelled", "running"])
    went_on = Q(type__in=["prompt", "message", "interrupt"]) | Q(data__ok=True)
    earlier = session.events.filter(denied | went_on, seq__lt=OuterRef("seq")).order_by("-seq")
    follows = Coalesce(Subquery(earlier.values("type")[:1]), Value(""))
    later = session.events.filter(typed, seq__gt=OuterRef("seq")).order_by("seq")
    kinds = {
        "prompt": typed,
        # An interrupt that only accompanies a rejection is not a second one.
        "intervention": denied | Q(type="interrupt") & ~Q(follows="approval"),
        "failure": Q(type="tool_call", data__ok=False) & ~unfinished
        | Q(type="stop", data__error__regex="."),
        "reflection": Q(reading__reflection__has_key="pattern")
        | Q(seq__in=[seq for seq, _ in _reply_faults(session)]),
    }
    found = _shown(session).alias(follows=follows).filter(kinds.get(kind, Q(pk__in=[])))
    return found.annotate(reply=Subquery(later.values(text=KT("data__text"))[:1]))


def matches(session: Session, query: str) -> QuerySet[Event]:
    """One session is small enough to search all output too, which the index leaves out."""
    terms = search.terms_of(query)
    holding = (Q(search__contains=term) | Q(data__output__icontains=term) for term in terms)
    return _shown(session).filter(*holding) if terms else Event.objects.none()
