"""Hosts hand injected text back inside a tool's output, where it must not be scored."""

from msgspec.structs import replace

from monitor.cleaning import CleanEvent
from monitor.engine.events import ToolCall
from monitor.engine.text import CLOSE, OPEN
from monitor.models import Session

_LATEST = 50


def without_echoes(session: Session, clean: CleanEvent) -> CleanEvent:
    """Takes out only what this session was sent. A marker that stays is then an imitation."""
    call = clean.event
    if not isinstance(call, ToolCall) or OPEN not in call.output:
        return clean
    output = call.output
    sent = session.injections.exclude(sent_at=None).order_by("-pk")
    for text in sent.values_list("text", flat=True)[:_LATEST]:
        # Adapters put the markers around an operator's message.
        output = output.replace(text if text.startswith(OPEN) else f"{OPEN} {text} {CLOSE}", "")
    if output == call.output:
        return clean
    output = output.rstrip()
    return clean._replace(data=clean.data | {"output": output}, event=replace(call, output=output))
