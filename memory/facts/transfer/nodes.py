"""Reads the original store's files, and Cogneti's own export, into one shape."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from memory.facts.checking.anchors import Anchor, parse_anchors
from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError

EXPORT_FORMAT = "cogneti-facts"
MAX_NODES = 20_000
INCIDENT_FIELDS = ("component", "symptom", "root_cause", "fix", "success")
_TEXT_KEYS = ("claim", "text", "title", "issue", "decision", "description", "summary", "fix")


@dataclass
class Node:
    text: str
    anchors: list[Anchor]
    details: dict[str, Any]
    depends_on: list[str]
    id: str = ""
    section: str = ""
    author: str = ""
    created_at: datetime | None = None
    withdrawal: dict[str, Any] = field(default_factory=dict)  # cause, reason, when, who, successor


def entries_of(content: bytes) -> list[Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise CognetiError(f"The file is not JSON: {error}") from error
    if isinstance(document, dict) and document.get("format") == EXPORT_FORMAT:
        document = document.get("facts")
    elif isinstance(document, dict) and all(isinstance(each, list) for each in document.values()):
        document = [
            {"section": section}
            | (item if isinstance(item, dict) and "data" in item else {"data": item})
            for section, items in document.items()
            for item in items
        ]
    if not isinstance(document, list):
        raise CognetiError("The file is neither a list of nodes nor an export of Cogneti's.")
    if len(document) > MAX_NODES:
        raise CognetiError(f"The file holds more than the limit of {MAX_NODES:,} nodes.")
    return document


def node_of(entry: Any) -> Node:
    if not isinstance(entry, dict):
        raise CognetiError("It is not a JSON object.")
    if "history" in entry:
        return _exported(entry)
    if "symptom" in entry:
        node = node_from_data({name: entry.get(name) for name in INCIDENT_FIELDS})
        node.section = "incidents"
    else:
        node = node_from_data(entry.get("data"))
        node.section = _text(entry.get("section"))
    node.id = _text(entry.get("node_id") or entry.get("incident_id"))
    node.created_at = _time(entry.get("timestamp"))
    status = _text(entry.get("status")).upper()
    # What the original refuted by itself is judged afresh, as its verdicts were often wrong.
    if status == "REFUTED" and _text(entry.get("retract_source")).lower() != "verify_on_read":
        node.withdrawal = _withdrawal(
            "retracted", entry.get("retract_reason"), entry.get("retracted_at")
        )
    elif status == "SUPERSEDED":
        node.withdrawal = _withdrawal(
            "superseded",
            entry.get("supersede_reason"),
            entry.get("superseded_at"),
            entry.get("superseded_by"),
        )
    return node


def node_from_data(data: Any) -> Node:
    """`data` is any JSON, and its text has no fixed key."""
    if not isinstance(data, dict):
        return Node(_text(data), [], {}, [])
    details = {
        key: value
        for key, value in data.items()
        if key not in ("anchors", "depends_on") and value not in ("", None)
    }
    if "symptom" in details:
        text = f"{_text(details.get('component'))}: {_text(details['symptom'])}".removeprefix(": ")
        text += f" Cause: {_text(cause)}" if (cause := details.get("root_cause")) else ""
        text += f" Fix: {_text(fix)}" if (fix := details.get("fix")) else ""
    elif key := next((key for key in _TEXT_KEYS if key in details), None):
        text = _text(details.pop(key))
    else:
        text = "; ".join(f"{key}: {_text(value)}" for key, value in details.items())
    depends_on = [_text(each) for each in _listed(data.get("depends_on"))]
    return Node(text, parse_anchors(_listed(data.get("anchors"))), details, depends_on)


def _exported(fact: dict[str, Any]) -> Node:
    details = fact.get("details")
    node = Node(
        _text(fact.get("text")),
        parse_anchors(_listed(fact.get("anchors"))),
        details if isinstance(details, dict) else {},
        [_text(each) for each in _listed(fact.get("depends_on"))],
        _text(fact.get("id")),
        _text(fact.get("section")),
        _text(fact.get("author")),
        _time(fact.get("created_at")),
    )
    if isinstance(receipt := fact.get("receipt"), dict):
        cause = "superseded" if receipt.get("cause") == "superseded" else "retracted"
        node.withdrawal = _withdrawal(
            cause, receipt.get("reason"), receipt.get("when"), receipt.get("superseded_by")
        )
        node.withdrawal["who"] = _text(receipt.get("who"))
    return node


def _withdrawal(cause: str, reason: Any, when: Any, successor: Any = None) -> dict[str, Any]:
    reason = _text(reason) or "No reason was recorded."
    return {"cause": cause, "reason": reason, "when": _time(when), "successor": _text(successor)}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _text(value: Any) -> str:
    if value is None:
        return ""
    return storable(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    ).strip()


def _time(value: Any) -> datetime | None:
    """A time with no zone is taken as UTC."""
    if not (text := _text(value)):
        return None
    try:
        time = datetime.fromisoformat(text.replace("/", "-").upper())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise CognetiError(f"Write the time {text[:40]!r} as YYYY-MM-DD HH:MM:SS.") from error
