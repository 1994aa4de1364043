"""Books each model reply to its session, model and day."""

from collections import defaultdict
from datetime import UTC, date, datetime

from django.db.models import F, Q, Sum

from monitor.costs.prices import price
from monitor.engine.events import Usage
from monitor.engine.ledger import Tokens
from monitor.engine.text import one_line
from monitor.lib import rows
from monitor.models import Session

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
    INSERT INTO monitor_spend AS old
        (session_id, model, day, input, output, cache_read, cache_write, cost)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (session_id, model, day) DO UPDATE SET
        input = old.input + excluded.input,
        output = old.output + excluded.output,
        cache_read = old.cache_read + excluded.cache_read,
        cache_write = old.cache_write + excluded.cache_write,
        cost = old.cost + excluded.cost
    RETURNING id
"""


class Spending:
    """One request's replies for one locked session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tokens: defaultdict[tuple[str, date], Tokens] = defaultdict(Tokens)
        self._costs: dict[tuple[str, date], float] = {}

    def add(self, usage: Usage, added: Tokens, when: datetime) -> None:
        """`added` is less than `usage` when it replaces the counts of an earlier event."""
        session, model = self._session, one_line(usage.model, 200) or self._session.model
        session.tokens = added.plus(session.tokens or Tokens())
        if not any(added):
            return
        key = model, when.astimezone(UTC).date()
        self._tokens[key] = self._tokens[key].plus(added)
        # Priced reply by reply, since some models charge more for a long prompt.
        cost = price(model, usage, when)
        if cost is None:
            session.unpriced_tokens += sum(added)
            return
        if any(replaced := Tokens.of(usage).plus(added, sign=-1)):
            cost -= price(model, usage, when, replaced) or 0
        self._costs[key] = self._costs.get(key, 0) + cost
        session.cost = (session.cost or 0) + cost

    def save(self) -> None:
        for key, tokens in self._tokens.items():
            rows.fetch(_ADD, [self._session.pk, *key, *tokens, self._costs.get(key)])
