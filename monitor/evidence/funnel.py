"""The four steps from a firing to its outcome. Each implies the one before."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields

from django.db.models import (
    BooleanField,
    Case,
    Count,
    ExpressionWrapper,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce

from monitor.evidence.settling import chains_settle
from monitor.evidence.strategy import FOLLOWING_CALLS
from monitor.models import Outcome, Reflection, Session, Status

_PARENT = Session.objects.filter(
    project=OuterRef("session__project"), key=OuterRef("session__parent_key")
)
# A subagent seldom has an outcome of its own.
_OUTCOME = Case(
    When(
        session__outcome="",
        session__parent_key__gt="",
        then=Coalesce(Subquery(_PARENT.values("outcome")), Value("")),
    ),
    default="session__outcome",
)
# A caller who sends no acknowledgements has the text once it is in the reply to its batch.
INJECTED = Q(injection__status=Status.DELIVERED) | Q(
    injection__status=Status.SENT, injection__batch__gt=""
)
CHANGED = INJECTED & Q(chain__changed=True)
IMPROVED = CHANGED & Q(chain__resumed=True, outcome__in=["", Outcome.SUCCESS])
_COUNTS = {
    "fired": Count("pk"),
    "injected": Count("pk", filter=INJECTED),
    "changed": Count("pk", filter=CHANGED),
    "improved": Count("pk", filter=IMPROVED),
    "succeeded": Count("pk", filter=IMPROVED & Q(outcome=Outcome.SUCCESS)),
    "withheld": Count("pk", filter=Q(injection__status=Status.WITHHELD)),
    "recorded": Count("pk", filter=Q(injection__status=Status.RECORDED)),
}
GROUPINGS = {"detector": "detector", "model": "session__model", "host": "session__host"}


@dataclass(frozen=True)
class Funnel:
    name: str = ""
    fired: int = 0
    injected: int = 0
    changed: int = 0
    improved: int = 0
    succeeded: int = 0  # Of the improved. The outcome of the rest is unknown.
    withheld: int = 0
    recorded: int = 0

    @property
    def undelivered(self) -> int:
        return self.fired - self.injected - self.withheld - self.recorded

    @property
    def unconfirmed(self) -> int:
        return self.improved - self.succeeded


COLUMNS = [field.name for field in fields(Funnel)][1:]


@dataclass(frozen=True)
class Links:
    """One firing's chain. Unlike the funnel, it tells what followed even if nothing was sent."""

    injected: bool
    changed: bool | None  # Unknown until a call has followed.
    improved: bool | None
    outcome: str | None
    calls: int
    different_calls: int
    resumed: bool

    @property
    def is_complete(self) -> bool:
        return self.calls == FOLLOWING_CALLS

    @property
    def relapsed(self) -> bool:
        return not self.changed and 2 * self.different_calls > self.calls


def funnels(firings: QuerySet[Reflection]) -> tuple[Funnel, dict[str, list[Funnel]]]:
    """The whole, and its parts in each grouping, the largest first."""
    chains_settle(firings.filter(INJECTED))
    whole: Counter[str] = Counter()
    parts = {grouping: defaultdict[str, Counter[str]](Counter) for grouping in GROUPINGS}
    for row in firings.alias(outcome=_OUTCOME).values(*GROUPINGS.values()).annotate(**_COUNTS):
        counts = {column: row[column] for column in COLUMNS}
        whole.update(counts)
        for grouping, field in GROUPINGS.items():
            parts[grouping][row[field]].update(counts)
    return Funnel("", **whole), {
        grouping: sorted(
            (Funnel(name, **counts) for name, counts in groups.items()),
            key=lambda funnel: (-funnel.fired, funnel.name),
        )
        for grouping, groups in parts.items()
    }


def with_links(reflections: list[Reflection]) -> list[Reflection]:
    """Gives each its `links`, in a fixed number of queries."""
    links = _links(Reflection.objects.filter(pk__in=[each.pk for each in reflections]))
    for each in reflections:
        each.links = links.get(each.pk)  # type: ignore[attr-defined]
    return reflections


def _links(firings: QuerySet[Reflection]) -> dict[int, Links]:
    chains_settle(firings)
    rows = firings.annotate(injected=ExpressionWrapper(INJECTED, BooleanField())).values_list(
        "pk",
        "injected",
        _OUTCOME,
        *(f"chain__{name}" for name in ("calls", "different", "changed", "resumed")),
    )
    return {
        pk: Links(
            injected=injected,
            changed=changed if calls else None,
            improved=resumed and outcome != Outcome.FAILURE if calls else None,
            outcome=outcome or None,
            calls=calls,
            different_calls=different,
            resumed=resumed,
        )
        for pk, injected, outcome, calls, different, changed, resumed in rows
    }
