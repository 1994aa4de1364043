"""Findings about where the money went."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet, Sum, Value
from django.db.models.functions import Coalesce, NullIf

from cogneti_web.digest.findings import GROUPS, Example, Finding, Overall, Period
from monitor.costs.prices import dollars
from monitor.costs.spend import LARGE_CONTEXT
from monitor.engine.text import quote
from monitor.lib.wording import counted
from monitor.models import Spend

LEAST_DOLLARS = 0.5
LEAST_SHARE = 0.02
COSTLIEST = 5
STANDS_OUT = 2  # Times an even share.
_TRUNKS = ("", "HEAD", "main", "master", "trunk", "develop")  # These name no piece of work.
_HEAD = Coalesce(NullIf("session__parent_key", Value("")), "session__key")


class _Share(NamedTuple):
    """One session's part of a sum, with the figures of the whole."""

    key: str
    cost: float
    total: float
    sessions: int


def large_contexts(period: Period) -> Iterator[Finding]:
    return _finding(
        period,
        "large_context",
        _shares(period.spends, "large_context_cost", period.listed),
        f"replies to contexts of over {LARGE_CONTEXT:,} tokens, in",
        "Every reply pays for the whole context. Start a new session for a new task, or compact.",
    )


def expired_caches(period: Period) -> Iterator[Finding]:
    return _finding(
        period,
        "expired_cache",
        _shares(period.spends, "expired_cache_cost", period.listed),
        "rewriting caches that expired while idle, in",
        "Compact a long session before a break, or start a new one after it.",
    )


def costliest_sessions(period: Period) -> Iterator[Finding]:
    shares = _shares(period.spends, "cost", COSTLIEST)
    top = [each for each in shares if each.cost >= STANDS_OUT * each.total / each.sessions]
    total = sum(each.cost for each in top)
    return _finding(
        period,
        "costly_sessions",
        [each._replace(total=total, sessions=len(top)) for each in top],
        "just",
        "Read where they grew. A cost budget tells an agent to wrap up in time.",
    )


def costliest_branch(period: Period) -> Iterator[Finding]:
    branches = period.spends.filter(cost__gt=0).exclude(branch__in=_TRUNKS).values_list("branch")
    sums = branches.annotate(part=Sum("cost"), total=Overall(Sum("cost")), count=GROUPS)
    for branch, part, total, count in sums.order_by("-part", "branch")[:1]:
        if part >= STANDS_OUT * total / count:
            yield from _finding(
                period,
                "costly_branch",
                _shares(period.spends.filter(branch=branch), "cost", period.listed),
                f"the branch {quote(branch, 80)}, in",
                "Compare that with what it delivered, and split work of this size.",
            )


def _shares(spends: QuerySet[Spend], column: str, limit: int) -> list[_Share]:
    """Largest first. A subagent's part counts for its parent."""
    by_session = spends.filter(**{f"{column}__gt": 0}).values_list(_HEAD)
    sums = by_session.annotate(part=Sum(column), total=Overall(Sum(column)), count=GROUPS)
    return [_Share(*row) for row in sums.order_by("-part")[:limit]]


def _finding(
    period: Period, kind: str, shares: list[_Share], subject: str, action: str
) -> Iterator[Finding]:
    if not (shares and period.cost):
        return
    total, sessions = shares[0].total, shares[0].sessions
    if total >= max(LEAST_DOLLARS, LEAST_SHARE * period.cost):
        title = (
            f"{dollars(total)}, {total / period.cost:.0%} of all spending, "
            f"went on {subject} {counted(sessions, 'session')}"
        )
        examples = [Example(each.key, dollars(each.cost)) for each in shares]
        yield Finding(kind, title, action, total, examples, sessions)
