"""Rules of the form "X before Y". `met` names each X that has passed since the last edit."""

from collections.abc import Collection, Iterable

from monitor.engine import patterns
from monitor.engine.profile import Rule
from monitor.engine.text import fingerprint

_PROSE = (".md", ".mdx", ".rst", ".adoc")  # No check needs to run again for these.
_EDITED_PROSE, _EDITED_MORE = -1, -2  # Kept in `met`, where they are no fingerprints.


def is_met(rule: Rule, met: Collection[int]) -> bool:
    return fingerprint(rule.first) in met or (_EDITED_PROSE in met and _EDITED_MORE not in met)


def is_out_of_order(rule: Rule, commands: str, met: Collection[int]) -> bool:
    """Of a call that the rule is about."""
    first = patterns.position(rule.first, commands)
    then = patterns.position(rule.pattern, commands)
    if first is not None and (then is None or first < then):
        return False  # As in `pytest && git commit`.
    return not is_met(rule, met)


def met_after(
    rules: Iterable[Rule],
    commands: str,
    met: Collection[int],
    *,
    failed: bool,
    edited: Iterable[str],
) -> tuple[int, ...]:
    """Of `lint && test` that failed, only the last is sure not to have passed."""
    kinds = {_EDITED_PROSE if path.lower().endswith(_PROSE) else _EDITED_MORE for path in edited}
    firsts = (rule.first for rule in rules if rule.kind == "order")
    places = {first: patterns.position(first, commands) for first in firsts}
    last = max((at for at in places.values() if at is not None), default=None)

    def holds(first: str) -> bool:
        if places[first] is not None:
            return not (failed and places[first] == last)
        return _EDITED_MORE not in kinds and fingerprint(first) in met

    so_far = sorted(kinds.union(each for each in met if each < 0))
    return (*so_far, *map(fingerprint, filter(holds, places)))
