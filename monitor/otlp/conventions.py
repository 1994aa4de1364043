"""What one span says, by the GenAI and OpenInference conventions and the forms they take in use."""

from datetime import UTC, datetime, timedelta
from typing import Any

from monitor.hosts.logs.reader import split_prompt
from monitor.lib.record import Record, unpacked
from monitor.otlp import messages
from monitor.otlp.wire import Span

Data = dict[str, Any]

CONVERSATION = ("gen_ai.conversation.id", "traceloop.association.properties.thread_id")
SESSION = ("session.id", "traceloop.association.properties.session_id", "langfuse.session.id")
_OPERATION = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")
_KINDS = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("agent", "invoke_agent", "invoke_workflow", "workflow"), "agent"),
    **dict.fromkeys(("embedding", "embeddings", "reranker"), "lookup"),
}
_MODEL = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
_TOOL = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_INPUT = ("input.value", "traceloop.entity.input")
_OUTPUT = ("output.value", "traceloop.entity.output")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "tool_arguments",
    "ai.toolCall.args",
    "gcp.vertex.agent.tool_call_args",
    *_INPUT,
)
_RESULT = (
    "gen_ai.tool.call.result",
    "tool_response",
    "ai.toolCall.result",
    "gcp.vertex.agent.tool_response",
    *_OUTPUT,
)
_COUNTS = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "gen_ai.usage.input_tokens.cached",
        "gen_ai.usage.details.cache_read_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
        "gen_ai.usage.cache_write_input_tokens",
        "gen_ai.usage.details.cache_write_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
)
_TIER = (
    "cogneti.usage.tier",
    "openai.response.service_tier",
    "gen_ai.openai.response.service_tier",
)
_OUTCOMES: dict[str, Data] = {
    "failed": {"ok": False},
    "rejected": {"ok": None, "status": "cancelled"},
}


def kind_of(span: Span) -> str:
    """`model`, `tool`, `agent`, `lookup`, or empty for any other span."""
    attributes = span.attributes
    if operations := [attributes.keyword(name) for name in _OPERATION if attributes.get(name)]:
        return next((_KINDS[name] for name in operations if name in _KINDS), "")
    return "tool" if attributes.get(*_TOOL) else "model" if attributes.get(*_MODEL) else ""


def details(span: Span) -> dict[str, str]:
    attributes, service = span.attributes, span.attributes.text("service.name")
    return {
        "host": "" if service.startswith("unknown_service") else service,
        "agent": attributes.text("gen_ai.agent.name", "agent.name"),
        "model": attributes.text("cogneti.model"),
        "user": attributes.text("user.id", "enduser.id"),
        "machine": attributes.text("host.name"),
        "branch": attributes.text("vcs.ref.head.name"),
        "commit": attributes.text("vcs.ref.head.revision"),
        "profile": attributes.text("cogneti.profile"),
    }


def events_of(span: Span, kind: str) -> dict[str, Data]:
    """The span's events by slot, such as `usage`. Other spans may repeat some of them."""
    offered: dict[str, Data] = {}
    if kind == "tool":
        return {"call": call} if (call := _call(span)) else {}
    if kind in ("model", "agent") or (not span.parent and span.attributes.get(*_OPERATION)):
        offered = _words(span, kind)
    tokens = split_prompt(*(span.attributes.count(*names) for names in _COUNTS))
    if any(tokens) and kind != "lookup":
        counts = {f"{name}_tokens": count for name, count in tokens._asdict().items()}
        model = span.attributes.text(*_MODEL) or None
        offered["usage"] = {"type": "usage", "time": iso(span.end), "model": model, **counts}
        if tier := span.attributes.text(*_TIER):
            offered["usage"]["tier"] = tier
        if kept_long := span.attributes.count("cogneti.usage.cache_write_1h_tokens"):
            offered["usage"]["cache_write_1h_tokens"] = kept_long
    if span.attributes.get("cogneti.ends_turn"):
        offered["stop"] = {"type": "stop", "time": iso(span.end)}
    if span.attributes.get("cogneti.parent.outcome") == "rejected":
        about = {"status": "denied", "tool": span.attributes.text("tool_name")}
        offered["approval"] = {"type": "approval", "time": iso(span.start), **about}
    return offered


def outcome_of_parent(span: Span) -> Data:
    """The fields that a span sets on the call that it is a part of."""
    outcome = _OUTCOMES.get(span.attributes.text("cogneti.parent.outcome"), {})
    error = span.attributes.text("cogneti.parent.error")
    return outcome | {"output": error} if outcome and error else outcome


def iso(nanoseconds: int) -> str:
    since = timedelta(microseconds=nanoseconds // 1000)
    return (datetime.fromtimestamp(0, UTC) + since).isoformat()


def _words(span: Span, kind: str) -> dict[str, Data]:
    heard, offered = messages.inputs(span), dict[str, Data]()
    asked = {call: details for message in heard for call, details in message.calls.items()}
    results = {call: result for message in heard for call, result in message.results.items()}
    # Where only the model is instrumented, its next request is all there is to see of a call.
    for number, call in enumerate(results if kind == "model" and span.error is None else ()):
        if call in asked:
            tool, args = asked[call]
            fields = {"tool": tool, "args": args, "output": results[call]}
            offered[f"reported-{number}"] = {"type": "tool_call", "time": iso(span.start), **fields}

    prompts = [each.text for each in heard if each.role in ("user", "") and not each.results]
    prompt = prompts[-1] if prompts else "" if heard else _plain(span, _INPUT)
    if prompt and not results:
        offered["prompt"] = {"type": "prompt", "time": iso(span.start), "text": prompt}
    said = messages.outputs(span)
    if text := "\n".join(each.text for each in said).strip() if said else _plain(span, _OUTPUT):
        offered["message"] = {"type": "message", "time": iso(span.end), "text": text}
    finish = str(span.attributes.get("gen_ai.response.finish_reasons", "llm.finish_reason"))
    goes_on = "tool" in finish or any(message.calls for message in said)
    if kind == "model" and not span.parent and not goes_on:
        offered["stop"] = {"type": "stop", "time": iso(span.end)}
    return offered


def _plain(span: Span, names: tuple[str, ...]) -> str:
    """Frameworks also put their whole state here, as JSON."""
    value = unpacked(span.attributes.get(*names))
    return value if isinstance(value, str) and not value.startswith(('{"', "[{")) else ""


def _call(span: Span) -> Data | None:
    attributes, events = span.attributes, dict(span.events)
    tool = attributes.text(*_TOOL, "traceloop.entity.name") or span.name.removeprefix(
        "execute_tool "
    )
    if tool == "(merged tools)":  # Google's ADK sums up parallel calls in one more span.
        return None
    args = unpacked(attributes.get(*_ARGUMENTS) or _on(events, "gen_ai.tool.message", "content"))
    if isinstance(args, dict) and "input_str" in args:  # LangChain's, with the step's number.
        args = args.get("inputs") or args["input_str"]
    output, status = _result(attributes.get(*_RESULT) or _on(events, "gen_ai.choice", "message"))
    error = attributes.text("error.type")
    ok: bool | None = (
        span.error is None
        and not error
        and "error" not in (status, attributes.get("gen_ai.tool.status"))
    )
    if not ok:
        output = output or span.error or _on(events, "exception", "exception.message") or error
    elif attributes.get("gen_ai.tool.status") == "unknown":
        ok = None
    if args is None and not output:
        # With content left out of the spans, calls of one tool must not pass for repeats.
        args = {"span": span.id}
        output = f"Not recorded for span {int(span.id, 16)}."
    fields = {"tool": tool, "args": args, "output": output, "ok": ok}
    duration = (span.end - span.start) / 1e6
    return {"type": "tool_call", "time": iso(span.end), "duration_ms": duration, **fields}


def _on(events: dict[str, Any], event: str, name: str) -> Any:
    return events[event].get(name) if event in events else None


def _result(value: Any) -> tuple[Any, str]:
    """The output and status. LangChain wraps them with ids that differ on every call."""
    result = Record({"value": unpacked(value)})
    for path in ("value", "value.data", "value.kwargs", "value.output.kwargs"):
        if result.get(f"{path}.tool_call_id"):
            return result.output(f"{path}.content"), result.keyword(f"{path}.status")
    if result.get("value.kwargs") is not None and result.get("value.output"):
        return result.get("value.output"), ""
    return value, ""
