"""Findings about where the money went."""

from collections.abc import Iterator

from cogneti_web.digest.findings import Example, Finding, Period
from cogneti_web.digest.sums import Sum
from monitor.costs.prices import dollars
from monitor.costs.spend import LARGE_CONTEXT
from monitor.engine.text import quote
from monitor.lib.wording import counted

LEAST_DOLLARS = 0.5
LEAST_SHARE = 0.02
COSTLIEST = 5
STANDS_OUT = 2  # Times the mean.


def large_contexts(period: Period) -> Iterator[Finding]:
    return _finding(
        period,
        "large_context",
        period.sums.large_context,
        f"replies to contexts of over {LARGE_CONTEXT:,} tokens, in",
        "Every reply pays for the whole context. Start a new session for a new task, or compact.",
    )


def expired_caches(period: Period) -> Iterator[Finding]:
    return _finding(
        period,
        "expired_cache",
        period.sums.expired_cache,
        "rewriting caches that expired while idle, in",
        "Compact a long session before a break, or start a new one after it.",
    )


def costliest_sessions(period: Period) -> Iterator[Finding]:
    top = _standing_out(period.sums.cost)[:COSTLIEST]
    return _finding(
        period,
        "costly_sessions",
        Sum(sum(cost for _, cost in top), len(top), top),
        "just",
        "Read where they grew. A cost budget tells an agent to wrap up in time.",
    )


def costliest_branch(period: Period) -> Iterator[Finding]:
    for branch, _ in _standing_out(period.sums.branches)[:1]:
        yield from _finding(
            period,
            "costly_branch",
            period.sums.top_branch,
            f"the branch {quote(branch, 80)}, in",
            "Compare that with what it delivered, and split work of this size.",
        )


def _standing_out(spent: Sum) -> list[tuple[str, float]]:
    least = STANDS_OUT * spent.total / max(spent.parts, 1)
    return [(key, cost) for key, cost in spent.largest if cost >= least]


def _finding(period: Period, kind: str, spent: Sum, subject: str, action: str) -> Iterator[Finding]:
    if period.cost and spent.total >= max(LEAST_DOLLARS, LEAST_SHARE * period.cost):
        title = (
            f"{dollars(spent.total)}, {spent.total / period.cost:.0%} of all spending, "
            f"went on {subject} {counted(spent.parts, 'session')}"
        )
        examples = [Example(key, dollars(cost)) for key, cost in spent.largest]
        yield Finding(kind, title, action, spent.total, examples, spent.parts)
