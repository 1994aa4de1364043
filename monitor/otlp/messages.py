"""Finds the messages that went into a span and came out of it, in each convention's layout."""

from collections import defaultdict
from typing import Any

from monitor.lib.record import Record, unpacked
from monitor.otlp.wire import Attributes, Span

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
_INPUT_EVENTS = {f"gen_ai.{role}.message": role for role in ("user", "assistant", "tool")}
_MAX_DEPTH = 10


class Message:
    def __init__(self, fields: Any) -> None:
        outer = Record(fields if isinstance(fields, dict) else {"content": fields})
        inner = outer.get("message")  # OpenInference wraps each level in its own name.
        self._record = record = Record(inner) if isinstance(inner, dict) else outer
        self._parts = record.blocks("parts", "contents", "content")
        self.role = _ROLES.get(role := record.keyword("role"), role)

    @property
    def text(self) -> str:
        parts = (part for part in self._parts if part.keyword("type") in ("", "text", "input_text"))
        texts = (part.text("text", "content", "message_content.text") for part in parts)
        return "\n".join(filter(None, texts)).strip()

    @property
    def calls(self) -> dict[str, tuple[str, Any]]:
        """The tool and arguments of each call that it asks for, by id."""
        parts = [part for part in self._parts if part.keyword("type") == "tool_call"]
        calls = (each.record("tool_call") or each for each in self._record.blocks("tool_calls"))
        return {
            call.text("id"): (
                call.text("name", "function.name"),
                unpacked(call.get("arguments", "function.arguments")),
            )
            for call in (*parts, *calls)
        }

    @property
    def results(self) -> dict[str, Any]:
        """The results that it brings, by the id of their call."""
        parts = [part for part in self._parts if part.keyword("type") == "tool_call_response"]
        if parts:
            return {part.text("id"): part.output("response", "result") for part in parts}
        is_result = self.role == "tool" or self._record.get("tool_call_id")
        return {self._record.text("tool_call_id", "id"): self.text} if is_result else {}


def inputs(span: Span) -> list[Message]:
    """The model's last reply, if there is one, and the messages since. The rest is history."""
    found = _listed(span, "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt") or [
        {**event.fields, "role": _INPUT_EVENTS[name], "content": _content(event, "content")}
        for name, event in span.events
        if name in _INPUT_EVENTS
    ]
    latest: list[Message] = []
    for message in map(Message, reversed(found)):
        # Some instrumentations list a reply's text and each of its calls apart.
        if latest and latest[-1].role == "assistant" != message.role:
            break
        latest.append(message)
    return latest[::-1]


def outputs(span: Span) -> list[Message]:
    found = _listed(span, "gen_ai.output.messages", "llm.output_messages", "gen_ai.completion") or [
        {"content": _content(event, "message")}
        for name, event in span.events
        if name == "gen_ai.choice"
    ]
    return [Message(fields) for fields in found]


def _content(event: Attributes, name: str) -> Any:
    blocks = unpacked(event.get(name))
    return blocks if isinstance(blocks, list) else event.get(name)


def _listed(span: Span, *names: str) -> list[Any]:
    """A list is either one attribute, of the span or an event, or is spread over many."""
    for name in names:
        for attributes in (span.attributes, *(event for _, event in span.events)):
            if value := unpacked(attributes.get(name)):
                return value if isinstance(value, list) else [value]
        prefix, fields = f"{name}.", span.attributes.fields
        spread = {key[len(prefix) :]: fields[key] for key in fields if key.startswith(prefix)}
        if spread and isinstance(value := _gathered(spread), list):
            return value
    return []


def _gathered(spread: dict[str, Any], depth: int = 0) -> Any:
    """{"0.role": "user"} becomes [{"role": "user"}]."""
    if "" in spread or depth == _MAX_DEPTH:
        return spread.get("")
    groups: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in spread.items():
        head, _, rest = key.partition(".")
        groups[head][rest] = value
    if numbers := sorted(filter(str.isdecimal, groups), key=lambda head: (len(head), head)):
        return [_gathered(groups[head], depth + 1) for head in numbers]
    return {head: _gathered(group, depth + 1) for head, group in groups.items()}
