"""Decides, from the shape of a trace so far, which of its spans' events count, and in what session.

A span is sent when it ends, so a parent that names the session or repeats its children's usage
usually comes last, but it may come first. The answer depends on the spans, not on their order.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from monitor.otlp.conventions import iso

_MAX_DEPTH = 64
_TOLD_ONCE = ("usage", "message", "reported-0")


class Node(Struct, frozen=True, array_like=True):
    """The fields of a span that are stored, to place the spans that arrive later."""

    id: str
    parent: str
    kind: str
    start: int
    end: int
    conversation: str
    session: str
    tool: str
    slots: tuple[str, ...]
    outcome: dict[str, Any] = {}  # Fields of the parent's call that only this span knows.


def event_id(trace: str, node: Node, slot: str) -> str:
    return f"{slot}:{trace}:{node.id}"


class Outline:
    def __init__(self, trace: str, nodes: Sequence[Node]) -> None:
        self._trace, self._nodes = trace, sorted(nodes, key=lambda node: (node.start, node.id))
        by_id = {node.id: node for node in nodes}
        self._above = {node.id: _ancestors(node, by_id) for node in nodes}
        self._conversation = next(filter(None, (node.conversation for node in self._nodes)), "")
        self._session = next(filter(None, (node.session for node in self._nodes)), trace)
        self.sessions = {node.id: self._session_of(node) for node in nodes}

    def plan(self) -> dict[str, dict[str, Any]]:
        """By id, the session of each event that counts, and all of one that no span offers."""
        repeated = self._repeated()
        planned = {
            event_id(self._trace, node, slot): {"session": self.sessions[node.id]}
            for node in self._nodes
            for slot in node.slots
            if (node.id, _group(slot)) not in repeated
        }
        for node in self._nodes:
            if node.outcome and (above := self._above[node.id]):
                planned.get(event_id(self._trace, above[0], "call"), {}).update(node.outcome)
        in_use = {event["session"] for event in planned.values()}
        for node in self._nodes:
            if (session := self.sessions[node.id]) in in_use:
                planned |= self._framing(node, session)
        return planned

    def _session_of(self, node: Node) -> str:
        line = (node, *self._above[node.id])
        conversation = next((each.conversation for each in line if each.conversation), "")
        session = next((each.session for each in line if each.session), self._session)
        return conversation or self._conversation or session

    def _repeated(self) -> set[tuple[str, str]]:
        """The (span, slot) pairs to drop as duplicates. Of nested spans, the innermost counts."""
        repeated: set[tuple[str, str]] = set()
        for node in self._nodes:
            above = self._above[node.id]
            for slot in filter(node.slots.__contains__, _TOLD_ONCE):
                repeated.update((each.id, slot) for each in above)
            if node.tool and above and above[0].tool == node.tool:  # Instrumented twice.
                repeated.add((above[0].id, "call"))

        # The spans that join an agent to its model calls may be late, or filtered out.
        replies = [node for node in self._nodes if node.kind == "model" and "usage" in node.slots]
        for node in self._nodes:
            is_sum = node.kind != "model" and "usage" in node.slots
            if is_sum and (node.id, "usage") not in repeated and _spans_any(node, replies):
                repeated.add((node.id, "usage"))

        # A trace is one turn. Later messages in the user's name are the framework's.
        asking = [node for node in self._nodes if "prompt" in node.slots]
        asking.sort(key=lambda node: node.kind != "model")
        first = {self.sessions[node.id]: node for node in reversed(asking)}
        later = (node for node in asking if node is not first[self.sessions[node.id]])
        return repeated | {(node.id, "prompt") for node in later}

    def _framing(self, node: Node, session: str) -> dict[str, dict[str, Any]]:
        """The outermost span of a session ends its turn, and may tie it to a parent."""
        above, events = self._above[node.id], {}
        is_named = any(each.conversation or each.session for each in above)
        parent = self.sessions[node.parent] if is_named else session
        if parent != session:
            events["parent"] = {"type": "session_start", "time": iso(node.start), "parent": parent}
        if (parent != session or not node.parent) and node.kind not in ("model", "tool"):
            events["stop"] = {"type": "stop", "time": iso(node.end)}
        return {
            event_id(self._trace, node, slot): {"session": session, **event}
            for slot, event in events.items()
        }


def _group(slot: str) -> str:
    return "reported-0" if slot.startswith("reported") else slot


def _ancestors(node: Node, by_id: dict[str, Node]) -> list[Node]:
    above: list[Node] = []
    first = node.id
    while node.parent in by_id and node.parent != first and len(above) < _MAX_DEPTH:
        above.append(node := by_id[node.parent])
    return above


def _spans_any(node: Node, others: list[Node]) -> bool:
    return any(
        node.start <= other.start and other.end <= node.end and other.parent != node.parent
        for other in others
    )
