"""Restates the spans of programs with layouts of their own in the GenAI convention's terms.

What that convention has no name for goes into attributes that start with `cogneti.`.
"""

from typing import Any

from monitor.otlp.wire import Attributes, Span

_CLAUDE_ARGUMENTS = {
    "command": "full_command",
    "file_path": "file_path",
    "skill": "skill_name",
    "subagent_type": "subagent_type",
}
_VERCEL_NAMES = {
    "session.id": ("ai.telemetry.metadata.sessionId",),
    "user.id": ("ai.telemetry.metadata.userId",),
    "gen_ai.agent.name": ("ai.telemetry.functionId",),
    "gen_ai.request.model": ("ai.model.id",),
    "gen_ai.input.messages": ("ai.prompt.messages",),
    "output.value": ("ai.response.text",),
    "gen_ai.usage.input_tokens": ("ai.usage.inputTokens", "ai.usage.promptTokens"),
    "gen_ai.usage.output_tokens": ("ai.usage.outputTokens", "ai.usage.completionTokens"),
    "gen_ai.usage.cache_read.input_tokens": (
        "ai.usage.inputTokenDetails.cacheReadTokens",
        "ai.usage.cachedInputTokens",
    ),
    "gen_ai.usage.cache_write.input_tokens": ("ai.usage.inputTokenDetails.cacheWriteTokens",),
}


def restated(span: Span) -> Span:
    attributes = span.attributes
    if span.name.startswith("claude_code."):
        added = _claude_code(span)
    elif attributes.get("ai.operationId"):
        added = _vercel(attributes)
    elif attributes.text("target").startswith("codex"):
        added = _codex(span)
        # Its root is the request that starts a turn, and ends long before the turn does.
        span = span._replace(parent=span.parent or span.id)
    else:
        return span
    given = {name: value for name, value in added.items() if value is not None}
    return span._replace(attributes=Attributes(given | attributes.fields))


def _claude_code(span: Span) -> dict[str, Any]:
    attributes = span.attributes
    match span.name.removeprefix("claude_code."):
        case "interaction":
            prompt = attributes.text("user_prompt")
            return {"input.value": None if prompt == "<REDACTED>" else prompt}
        case "llm_request":
            is_long = attributes.keyword("cache_ttl") == "1h"
            written = attributes.get("cache_creation_tokens") if is_long else None
            return {
                "cogneti.usage.tier": attributes.get("speed"),
                "cogneti.usage.cache_write_1h_tokens": written,
            }
        case "tool":
            shown = dict(span.events).get("tool.output", Attributes({}))
            named = {name: attributes.get(source) for name, source in _CLAUDE_ARGUMENTS.items()}
            args = {name: value for name, value in named.items() if value}
            result = shown.get("output", "content", "diff")
            # A path alone would make different edits of one file pass for repeats.
            if args and "command" not in args and not result:
                args["span"] = span.id
            return {"gen_ai.tool.call.arguments": args or None, "gen_ai.tool.call.result": result}
        case "tool.execution" if attributes.flag("success") is False:
            # All failing commands have one message, which must not pass for one repeated error.
            is_generic = attributes.get("error_class") == "ShellError"
            error = None if is_generic else attributes.get("error")
            return {"cogneti.parent.outcome": "failed", "cogneti.parent.error": error}
        case "tool.blocked_on_user" if attributes.keyword("decision") == "reject":
            by_person = attributes.keyword("source").startswith("user")
            return {"cogneti.parent.outcome": "rejected" if by_person else "failed"}
    return {}


def _codex(span: Span) -> dict[str, Any]:
    """It tells of calls in a span's events, and exports no arguments, results or exit codes."""
    events = {event.text("event.name"): event for _, event in span.events}
    told = events.get("codex.tool_result") or events.get("codex.api_request") or span.attributes
    added = {
        "gen_ai.conversation.id": told.get("conversation.id"),
        "cogneti.model": told.get("model"),
        "cogneti.ends_turn": span.name == "session_task.turn" or None,
    }
    if span.attributes.get("gen_ai.usage.input_tokens") is not None:
        added["gen_ai.operation.name"] = "chat"
    elif "codex.tool_result" in events:
        tool, has_run = told.text("tool_name"), told.flag("success")
        if not (tool == "exec" and has_run):  # A script's own calls have their spans.
            added["gen_ai.tool.name"] = tool
            is_command = tool in ("exec_command", "write_stdin", "shell", "shell_command")
            added["gen_ai.tool.status"] = "error" if not has_run else is_command and "unknown"
    return added


def _vercel(attributes: Attributes) -> dict[str, Any]:
    operation = attributes.text("ai.operationId")
    if operation.startswith(("ai.embed", "ai.rerank")):
        kind = "embeddings"
    elif operation.endswith((".doGenerate", ".doStream")):
        kind = "chat"
    else:
        kind = "execute_tool" if operation == "ai.toolCall" else "invoke_agent"
    named = {name: attributes.get(*sources) for name, sources in _VERCEL_NAMES.items()}
    return named | {"gen_ai.operation.name": kind}
