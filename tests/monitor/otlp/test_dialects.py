"""Layouts as their programs export them. tests/hosts/test_traces.py runs the hosts themselves."""

import pytest

from tests.monitor.otlp.spans import pairs, span, story


def claude_call(number, command, part="execution", **outcome):
    about = {"session.id": "s1", "tool_name": "Bash"}
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "Bash"}
    outcome = outcome or {"success": "false", "error": "Failed", "error_class": "ShellError"}
    call = about | tool | {"full_command": command}
    times = number, number + 1
    return [
        span(100 + number, number, *times, about | outcome, name=f"claude_code.tool.{part}"),
        span(number, 99, *times, call, name="claude_code.tool"),
    ]


def data(project, kind):
    return [each.data for each in project.sessions.get().events.filter(type=kind).order_by("seq")]


@pytest.mark.parametrize("order", [iter, reversed])
def test_a_claude_code_call_fails_by_its_child_span_in_either_order(send, project, order):
    for each in order(claude_call(1, "make", success="false", error="No rule")):
        send(each)
    [call] = data(project, "tool_call")
    assert (call["ok"], call["args"], call["output"]) == (False, {"command": "make"}, "No rule")


@pytest.mark.parametrize(("programs", "loops"), [("make " * 3, True), ("make ls git", False)])
def test_failing_commands_whose_output_is_not_exported_loop_only_if_they_are_the_same(
    send, project, programs, loops
):
    for number, program in enumerate(programs.split(), 1):
        send(*claude_call(number, program))
    assert project.sessions.get().injections.exists() == loops


@pytest.mark.parametrize(("source", "rejections"), [("user_reject", 1), ("config", 0)])
def test_only_a_persons_refusal_in_claude_code_is_a_rejection(send, project, source, rejections):
    send(*claude_call(1, "git push", "blocked_on_user", decision="reject", source=source))
    [call] = data(project, "tool_call")
    assert len(data(project, "approval")) == rejections
    assert (call.get("status"), call.get("ok")) == (
        ("cancelled", None) if rejections else (None, False)
    )


def test_the_vercel_sdk_gives_its_words_and_bills_cached_tokens_as_cached(send, project):
    def ai(operation, **more):
        named = {"operationId": f"ai.{operation}", "telemetry.metadata.sessionId": "s1"} | more
        return {f"ai.{name}": value for name, value in named.items()}

    def used(replies):
        counts = {"inputTokens": 140, "outputTokens": 20, "inputTokenDetails.cacheReadTokens": 40}
        return {f"ai.usage.{name}": count * replies for name, count in counts.items()}

    asked = [{"role": "user", "content": [{"type": "text", "text": "Deploy"}]}]
    called = {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "c1"}]}
    result = {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c1"}]}
    reply = ai("generateText.doGenerate", **{"model.id": "gpt-5"}) | used(1)
    reply |= {"gen_ai.usage.input_tokens": 140, "gen_ai.usage.output_tokens": 20}
    done = {"ai.response.text": "Done."}
    call = ai("toolCall", **{"toolCall.name": "sh", "toolCall.args": {"command": "make"}})
    failure = [{"name": "exception", "attributes": pairs({"exception.message": "No rule"})}]
    send(
        span(2, 1, 0, 1, reply | {"ai.prompt.messages": asked}),
        span(3, 1, 1, 2, call, status={"code": 2}, events=failure),
        span(4, 1, 2, 3, reply | done | {"ai.prompt.messages": [*asked, called, result]}),
        span(1, 0, 0, 4, ai("generateText") | used(2) | done),
    )
    session = project.sessions.get(key="s1")
    assert story(session) == ["Deploy", "make", "Done."]
    assert (session.tokens, session.model) == ((200, 40, 80, 0), "gpt-5")
    assert [each["ok"] for each in data(project, "tool_call")] == [False]
