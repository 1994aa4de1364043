"""Reduces a span to its place in the trace and the events that it yields."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from monitor.cleaning import clean_event
from monitor.cleaning.values import storable
from monitor.engine.events import MAX_ID_LENGTH
from monitor.lib.errors import CognetiError
from monitor.otlp import conventions, dialects
from monitor.otlp.conventions import Data
from monitor.otlp.outline import Node, event_id
from monitor.otlp.wire import Span

_MAX_ERROR_LENGTH = 300  # It is kept in the outline, which every later span loads.


class Digest(NamedTuple):
    trace: str
    node: Node
    events: dict[str, Data]  # By id, and still without a session.
    details: dict[str, str]

    @property
    def matters(self) -> bool:
        node = self.node
        return bool(self.events or node.kind or node.conversation or node.session or node.outcome)


def digest_all(spans: Iterable[Span]) -> tuple[list[Digest], list[str]]:
    """Those that can be read, in the order that they ended, and the faults of the rest."""
    digests, rejections = [], []
    for span in sorted(spans, key=lambda span: (span.end, span.start)):
        try:
            digests.append(_digest(dialects.restated(span)))
        except CognetiError as error:
            rejections.append(f"span {span.id[:16]}: {error}")
    return digests, rejections


def session_start(session: str, digests: list[Digest]) -> Data:
    """Its id is a hash of its details, so it is stored again only when they change."""
    details = {name: value for each in digests for name, value in each.details.items() if value}
    name = blake2b(repr(sorted(details.items())).encode(), digest_size=8).hexdigest()
    time = conventions.iso(min(each.node.start for each in digests))
    return {"session": session, "type": "session_start", "id": name, "time": time, **details}


def _digest(span: Span) -> Digest:
    if (len(span.trace), len(span.id)) != (32, 16):
        raise CognetiError("a trace id must have 16 bytes, and a span id 8")
    conversation = storable(span.attributes.text(*conventions.CONVERSATION))
    session = storable(span.attributes.text(*conventions.SESSION))
    if max(len(conversation), len(session)) > MAX_ID_LENGTH:
        raise CognetiError(f"a session id is longer than the limit of {MAX_ID_LENGTH} characters")
    kind = conventions.kind_of(span)
    offered = {
        slot: clean_event({**event, "session": span.trace}).data
        for slot, event in conventions.events_of(span, kind).items()
    }
    node = Node(
        id=span.id,
        parent=span.parent[:16],
        kind=kind,
        start=span.start,
        end=span.end,
        conversation=conversation,
        session=session,
        tool=offered["call"]["tool"][:100] if "call" in offered else "",
        slots=tuple(offered),
        outcome=_cleaned(conventions.outcome_of_parent(span)),
    )
    events = {event_id(span.trace, node, slot): event for slot, event in offered.items()}
    return Digest(span.trace, node, events, conventions.details(span))


def _cleaned(fields: Data) -> Data:
    """Some of a call's fields, redacted as the whole call would be."""
    if "output" not in fields:
        return fields
    call = clean_event({"session": "-", "type": "tool_call", "tool": "-", **fields}).data
    return fields | {"output": call["output"][:_MAX_ERROR_LENGTH]}
