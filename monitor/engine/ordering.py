"""Rules of the form "X before Y". `met` names each X that has passed since the last edit."""

from collections.abc import Collection, Iterable

from monitor.engine import patterns
from monitor.engine.profile import Rule
from monitor.engine.text import fingerprint


def is_out_of_order(rule: Rule, commands: str, met: Collection[int]) -> bool:
    """Of a call that the rule is about."""
    first = patterns.position(rule.first, commands)
    then = patterns.position(rule.pattern, commands)
    if first is not None and (then is None or first < then):
        return False  # As in `pytest && git commit`.
    return fingerprint(rule.first) not in met


def met_after(
    rules: Iterable[Rule], commands: str, met: Collection[int], *, failed: bool, edited: bool
) -> tuple[int, ...]:
    """Of `lint && test` that failed, only the last is sure not to have passed."""
    firsts = (rule.first for rule in rules if rule.kind == "order")
    places = {first: patterns.position(first, commands) for first in firsts}
    last = max((at for at in places.values() if at is not None), default=None)

    def holds(first: str) -> bool:
        if places[first] is not None:
            return not (failed and places[first] == last)
        return not edited and fingerprint(first) in met

    return tuple(map(fingerprint, filter(holds, places)))
