"""Books each model reply to its session, model, branch and day."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime, timedelta

from django.db.models import F, Q, Sum
from msgspec.structs import replace

from monitor.costs.prices import price
from monitor.engine.events import Usage
from monitor.engine.ledger import Tokens
from monitor.engine.text import one_line
from monitor.lib import rows
from monitor.models import Session

LARGE_CONTEXT = 150_000  # Tokens.
_CACHE_LIFE, _LONG_CACHE_LIFE = timedelta(minutes=5), timedelta(hours=1)
_TOKENS = F("input") + F("output") + F("cache_read") + F("cache_write")
SUMS = {
    "tokens": Sum(_TOKENS),
    "unpriced_tokens": Sum(_TOKENS, filter=Q(cost=None), default=0),
    "fresh": Sum(F("input") + F("cache_write")),
    "cached": Sum("cache_read"),
    "written": Sum("output"),
    "dollars": Sum("cost"),
}
_ADD = """
    INSERT INTO monitor_spend AS old (
        session_id, model, branch, day, input, output, cache_read, cache_write,
        cost, large_context_cost, expired_cache_cost
    )
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (session_id, model, branch, day) DO UPDATE SET
        input = old.input + excluded.input,
        output = old.output + excluded.output,
        cache_read = old.cache_read + excluded.cache_read,
        cache_write = old.cache_write + excluded.cache_write,
        cost = old.cost + excluded.cost,
        large_context_cost = old.large_context_cost + excluded.large_context_cost,
        expired_cache_cost = old.expired_cache_cost + excluded.expired_cache_cost
    RETURNING id
"""


@dataclass
class _Costs:
    whole: float | None = None
    large_context: float = 0
    expired_cache: float = 0


class Spending:
    """One request's replies for one locked session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tokens: defaultdict[tuple[str, str, date], Tokens] = defaultdict(Tokens)
        self._costs: defaultdict[tuple[str, str, date], _Costs] = defaultdict(_Costs)

    def add(self, usage: Usage, added: Tokens, when: datetime) -> None:
        """`added` is less than `usage` when it replaces the counts of an earlier event."""
        session, model = self._session, one_line(usage.model, 200) or self._session.model
        session.tokens = added.plus(session.tokens or Tokens())
        if not any(added):
            return
        key = model, session.branch, when.astimezone(UTC).date()
        self._tokens[key] = self._tokens[key].plus(added)
        expired = self._follow_context(usage, added, when)
        # Priced reply by reply, since some models charge more for a long prompt.
        cost = price(model, usage, when)
        if cost is None:
            session.unpriced_tokens += sum(added)
            return
        costs = self._costs[key]
        if expired:
            without = replace(usage, cache_write_tokens=usage.cache_write_tokens - expired)
            costs.expired_cache += cost - (price(model, without, when) or 0)
        if any(replaced := Tokens.of(usage).plus(added, sign=-1)):
            cost -= price(model, usage, when, replaced) or 0
        costs.whole = (costs.whole or 0) + cost
        costs.large_context += cost if usage.context > LARGE_CONTEXT else 0
        session.cost = (session.cost or 0) + cost

    def _follow_context(self, usage: Usage, added: Tokens, when: datetime) -> int:
        """Returns the tokens that were written again because the cache had expired."""
        session = self._session
        has_expired = session.cached_until and when > session.cached_until
        lost = (session.context or 0) - usage.cache_read_tokens if has_expired else 0
        life = _LONG_CACHE_LIFE if usage.cache_write_1h_tokens else _CACHE_LIFE
        session.cached_until = when + life
        session.context = usage.context
        session.peak_context = max(usage.context, session.peak_context or 0)
        return max(0, min(lost, added.cache_write))

    def save(self) -> None:
        for key, tokens in self._tokens.items():
            rows.fetch(_ADD, [self._session.pk, *key, *tokens, *astuple(self._costs[key])])
