"""Findings about what goes wrong again and again. Their cost is an estimate."""

from collections.abc import Iterator

from django.db.models import Count, F, Sum

from cogneti_web.digest.findings import Example, Finding, Period
from monitor.lib.wording import counted

LEAST_TIMES = 3


def interventions(period: Period) -> Iterator[Finding]:
    """Each is taken to cost a turn."""
    steered = period.sessions.annotate(times=F("interrupts") + F("rejections")).filter(times__gt=0)
    totals = steered.aggregate(total=Sum("times", default=0), sessions=Count("pk"))
    if totals["total"] < LEAST_TIMES:
        return
    most = list(steered.order_by("-times", "-pk").values_list("key", "times")[: period.listed])
    yield Finding(
        "interventions",
        f"People interrupted an agent or rejected its call {totals['total']:,} times "
        f"in {counted(totals['sessions'], 'session')}",
        "Read what they said where it happened most, and put what recurs into the instructions.",
        totals["total"] * period.turn_cost,
        [Example(key, counted(times, "time"), "list=intervention") for key, times in most],
        totals["sessions"],
        is_estimate=True,
    )
