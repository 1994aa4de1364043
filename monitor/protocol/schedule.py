"""When the protocol is due again."""

from collections import Counter
from collections.abc import Sequence

from monitor.protocol import half_life
from monitor.protocol.half_life import Sample

MAX_INTERVAL = 50
# Data at an age count as knowledge of it from this many rounds on.
_SEEN_ENOUGH = 5


def has_dropped(adherence: float, previous: float, target: float) -> bool:
    """An agent that stays low is not helped by a reload every round, so only a fall counts."""
    return adherence < min(target, previous)


def defies_forecast(adherence: float, previous: float, target: float, age: int) -> bool:
    """Two rounds in a row below target since the reload. The forecast allows for one."""
    return age > 0 and max(adherence, previous) < target


def adaptive_interval(samples: Sequence[Sample], target: float, fallback: int) -> int:
    """How many rounds after a reload are expected to keep `target`.

    It reaches at most twice as far as the data do, and is `fallback` while they are too few.
    """
    seen = Counter(sample.age for sample in samples)
    known = max((age + 1 for age, rounds in seen.items() if rounds >= _SEEN_ENOUGH), default=0)
    furthest = min(2 * known, MAX_INTERVAL)
    if fit := half_life.fit(samples):
        falls = next((age for age in range(1, furthest) if fit.expected(age) < target), None)
        if falls is None:
            return furthest or 1
        # Reloading before an age stops all data on it, so an early misjudgement would last.
        hopeful = fit._replace(rate=fit.rate - fit.margin)
        in_doubt = seen[falls] < half_life.MIN_ROUNDS and hopeful.expected(falls) >= target
        return falls + in_doubt
    if len(samples) < half_life.MIN_ROUNDS:
        return fallback
    if sum(sample.adherence < 1 for sample in samples) < half_life.MIN_IMPERFECT_ROUNDS:
        return max(furthest, fallback)  # Too steady to fit: look further out.
    # An agent that keeps the protocol only in the round after a reload has no slope to fit.
    fresh = [sample.adherence for sample in samples if not sample.age]
    later = [sample.adherence for sample in samples if sample.age]
    return 1 if any(fresh) and len(later) >= _SEEN_ENOUGH and not any(later) else fallback
