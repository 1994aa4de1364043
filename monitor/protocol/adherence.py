"""How well one round kept the protocol."""

from collections.abc import Sequence
from typing import NamedTuple

from monitor.engine.detectors import DETECTORS
from monitor.engine.replies.confirmation import confirmation_request
from monitor.engine.replies.status_block import missing_fields
from monitor.protocol.spec import Spec

RULE_DETECTORS = frozenset(name for name, each in DETECTORS.items() if each.axis)


class Measure(NamedTuple):
    completeness: float | None  # None with no status block to fill, or no reply to read.
    asked: bool
    violations: int
    adherence: float | None  # None when nothing could be checked.


def measure(spec: Spec, messages: Sequence[str], violations: int, *, made_calls: bool) -> Measure:
    """Adherence is the share of the status block filled in, and 0 if another rule was broken."""
    completeness = None
    if messages and (block := spec.status_block):
        fewest = min(len(missing_fields(each, block.marker, block.fields)) for each in messages)
        completeness = 1 - fewest / len(block.fields)
    asked = bool(messages and confirmation_request(messages[-1]))

    adherence = completeness
    if violations or (asked and spec.no_confirmation):
        adherence = 0.0
    elif completeness is None and not spec.status_block:
        checked = (messages and spec.no_confirmation) or (made_calls and (spec.rules or spec.scope))
        adherence = 1.0 if checked else None
    return Measure(completeness, asked, violations, adherence)
