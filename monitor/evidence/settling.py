"""Judges the calls that have followed firings, and stores the result where reports can count it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import or_

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from monitor.cleaning import parse_event
from monitor.engine.events import ToolCall
from monitor.evidence import strategy
from monitor.evidence.models import Chain, Participant, Window
from monitor.evidence.strategy import FOLLOWING_CALLS, PATTERN_CALLS, Attempt
from monitor.models import Event, Reflection

_AT_ONCE = 100
_JUDGED = [field.name for field in Window._meta.fields]


def firings_settle(firings: QuerySet[Reflection], *, most: int | None = None) -> None:
    """Brings all that is stored about these firings up to date, the oldest `most` at least."""
    chains_settle(firings, most=most)
    participants_settle(firings, most=most)


def chains_settle(firings: QuerySet[Reflection], *, most: int | None = None) -> None:
    start = Coalesce("injection__sent_step", "step")
    judged_to = F("chain__judged_step")
    current = Q(chain__after_step=start) & (
        Q(chain__judged_step=start + FOLLOWING_CALLS) | Q(session__steps=judged_to)
    )
    stale = firings.filter(Q(chain=None) | ~current).order_by("pk")
    for ids in _in_pieces(stale.values_list("pk", flat=True)[:most]):
        found = Reflection.objects.filter(pk__in=ids).select_related("chain").order_by("pk")
        chains = []
        for firing in found.annotate(start=start, steps=F("session__steps")):
            chain = getattr(firing, "chain", None)
            if not chain or chain.after_step != firing.start:
                chain = Chain(reflection=firing, after_step=firing.start)
            chain.judged_step = min(chain.last_step, firing.steps)
            chains.append(chain)
        _judge(chains)
        Chain.objects.bulk_create(
            chains, update_conflicts=True, unique_fields=["reflection"], update_fields=_JUDGED
        )


def participants_settle(firings: QuerySet[Reflection], *, most: int | None = None) -> None:
    steps = F("reflection__session__steps")
    unfinished = Participant.objects.filter(judged_step__lt=F("after_step") + FOLLOWING_CALLS)
    stale = unfinished.filter(reflection__in=firings, judged_step__lt=steps).order_by("pk")
    for ids in _in_pieces(stale.values_list("pk", flat=True)[:most]):
        found = Participant.objects.filter(pk__in=ids).select_related("reflection")
        participants = list(found.annotate(steps=steps))
        for each in participants:
            each.judged_step = min(each.last_step, each.steps)
        _judge(participants)
        Participant.objects.bulk_update(participants, _JUDGED)


def _in_pieces(ids: QuerySet[Reflection, int] | QuerySet[Participant, int]) -> list[list[int]]:
    listed = list(ids)
    return [listed[at : at + _AT_ONCE] for at in range(0, len(listed), _AT_ONCE)]


def _judge(windows: Sequence[Chain | Participant]) -> None:
    attempts = _attempts([each for each in windows if each.judged_step > each.after_step])
    for window in windows:
        firing = window.reflection
        calls = attempts[firing.session_id]
        stretch, following = _spans(window)
        if not all(step in calls for step in (*stretch[-1:], *following)):
            continue  # Retention has removed them, so the earlier judgement stands.
        follow_up = strategy.follow_up(
            firing.detector,
            [calls[step] for step in stretch if step in calls],
            [calls[step] for step in following],
        )
        window.calls, window.different = follow_up.calls, follow_up.different
        window.changed, window.resumed = follow_up.changed, follow_up.resumed


def _spans(window: Chain | Participant) -> tuple[range, range]:
    """The steps that the firing was about, and those to judge."""
    firing = window.reflection
    first = max(1, min(firing.since_step, firing.step), firing.step - PATTERN_CALLS + 1)
    return range(first, firing.step + 1), range(window.after_step + 1, window.judged_step + 1)


def _attempts(windows: Sequence[Chain | Participant]) -> defaultdict[int, dict[int, Attempt]]:
    """By session and step."""
    wanted = (
        Q(session=window.reflection.session_id, step__gte=span.start, step__lt=span.stop)
        for window in windows
        for span in _spans(window)
    )
    events = Event.objects.filter(reduce(or_, wanted, Q(pk__in=[])), type="tool_call")
    attempts: defaultdict[int, dict[int, Attempt]] = defaultdict(dict)
    for session, step, data, reading in events.values_list("session", "step", "data", "reading"):
        if reading and isinstance(call := parse_event(data), ToolCall):
            flagged_by = frozenset(pattern["detector"] for pattern in reading["patterns"])
            attempts[session][step] = Attempt.of(call, reading["progress"], flagged_by)
    return attempts
