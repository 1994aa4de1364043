"""One short run in each host's format: a prompt, a good call, a failing call and an answer.

Each of its three replies used 100 fresh and 40 cached input tokens, and 20 of output.
"""

import json

from monitor.trajectories.files import Reporter, read_events

TASK, ANSWER = "Почини сборку", "The build is mended."
CALLS = [("echo hello", "hello", 0), ("make", "make: no rule", 2)]
TIME, MILLISECONDS = "2026-03-01T09:00:00.000Z", 1772355600000


def save(path, content):
    """A list as JSON Lines, and anything else as one indented document."""
    if isinstance(content, list):
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in content)
    else:
        text = json.dumps(content, ensure_ascii=False, indent=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


class Read:
    """What a file gave: its events as data, and the reports of what was skipped."""

    def __init__(self, path):
        self.skipped = []
        self.clean = list(read_events(path, Reporter(self.skipped.append)))
        self.events = [clean.data for clean in self.clean]

    def of(self, kind, *fields):
        found = (event for event in self.events if event["type"] == kind)
        rows = [tuple(event.get(field) for field in fields) for event in found]
        return [row[0] for row in rows] if len(fields) == 1 else rows

    @property
    def tokens(self):
        names = ("input", "output", "cache_read", "cache_write")
        return tuple(sum(self.of("usage", f"{name}_tokens")) for name in names)


def claude_user(content, **more):
    line = {"sessionId": "run", "timestamp": TIME, "cwd": "/repo", "gitBranch": "main", **more}
    return {**line, "type": "user", "message": {"role": "user", "content": content}}


def claude_reply(reply, block, output_tokens=20, stop=None, **more):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 40, "output_tokens": output_tokens}
    message = {"id": reply, "model": "m", "content": [block], "usage": usage, "stop_reason": stop}
    return {**claude_user("", **more), "type": "assistant", "message": message}


def claude_call(number, command, output, code):
    use = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": output}
    return [
        claude_reply(f"m{number}", {"type": "thinking", "thinking": "Hmm."}, output_tokens=1),
        claude_reply(f"m{number}", use),
        claude_user([{**result, "is_error": bool(code)}]),
    ]


def claude_code():
    return [
        {"type": "summary", "summary": "Of another session", "leafUuid": "x"},
        claude_user(TASK),
        *(line for number, call in enumerate(CALLS) for line in claude_call(number, *call)),
        claude_reply("m2", {"type": "text", "text": ANSWER}, stop="end_turn"),
    ]


def codex_line(envelope, **payload):
    return {"timestamp": TIME, "type": envelope, "payload": payload}


def codex_text(role, text):
    content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
    return codex_line("response_item", type="message", role=role, content=content)


def codex_usage(replies=1):
    counts = {"input_tokens": 140, "cached_input_tokens": 40, "output_tokens": 20}
    return {name: count * replies for name, count in counts.items()}


def codex_count(replies):
    info = {"total_token_usage": codex_usage(replies), "last_token_usage": codex_usage()}
    return codex_line("event_msg", type="token_count", info=info)


def codex_call(call, command, output):
    asked = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
    return [
        codex_line("response_item", type="function_call", call_id=call, **asked),
        codex_line("response_item", type="function_call_output", call_id=call, output=output),
    ]


def codex():
    lines = [
        codex_line("session_meta", id="run", cwd="/repo", git={"branch": "main"}),
        codex_text("user", "<environment_context>\n<cwd>/repo</cwd>\n</environment_context>"),
        codex_text("user", TASK),
        codex_line("event_msg", type="user_message", message=TASK),
        codex_line("turn_context", model="m"),
        codex_line("event_msg", type="token_count", info=None),
    ]
    for number, (command, output, code) in enumerate(CALLS):
        head = f"Chunk ID: a{number}\nWall time: 0.1 seconds\nProcess exited with code {code}\n"
        lines += codex_call(f"c{number}", command, f"{head}Output:\n{output}")
        lines += [codex_count(number + 1)] * 2
    ending = codex_line("event_msg", type="task_complete")
    return [*lines, codex_text("assistant", ANSWER), codex_count(3), ending]


def gemini_message(name, kind, content, **more):
    return {"id": name, "timestamp": TIME, "type": kind, "content": content, **more}


def gemini_reply(name, content="", **more):
    tokens = {"input": 140, "cached": 40, "output": 15, "thoughts": 5}
    return gemini_message(name, "gemini", content, tokens=tokens, model="m", **more)


def gemini_call(name, command, output):
    call = {"id": name, "name": "run_shell_command", "args": {"command": command}}
    result = [{"functionResponse": {"response": {"output": output}}}]
    return gemini_reply(name, toolCalls=[call | {"status": "success", "result": result}])


def gemini_cli():
    context = "<session_context>\n- **Workspace Directories:**\n  - /repo\n</session_context>"
    lines = [{"sessionId": "run", "projectHash": "ab12"}, gemini_message("c", "user", context)]
    lines.append(gemini_message("u", "user", [{"text": TASK}]))
    for number, (command, output, code) in enumerate(CALLS):
        result = f"Output: {output}\nExit Code: {code}" if code else f"Output: {output}"
        lines += [gemini_reply(f"m{number}"), gemini_call(f"m{number}", command, result)]
        lines.append({"$set": {"lastUpdated": TIME}})
    return [*lines, gemini_reply("last", ANSWER)]


def gemini_cli_document():
    messages = [gemini_message("u", "user", TASK), gemini_message("i", "info", "An update is out.")]
    for number, (command, output, code) in enumerate(CALLS):
        result = f"Command: {command}\nOutput: {output}\nError: (none)\nExit Code: {code}"
        messages.append(gemini_call(f"m{number}", command, result))
    return gemini_cli()[0] | {"messages": [*messages, gemini_reply("last", ANSWER)]}


def openclaw():
    usage = {"input": 100, "output": 20, "cacheRead": 40, "cacheWrite": 0}
    reply = {"role": "assistant", "model": "m", "usage": usage}
    messages = [{"role": "user", "content": TASK}]
    for number, (command, output, code) in enumerate(CALLS):
        call = {"type": "toolCall", "id": f"c{number}", "name": "exec"}
        result = {"role": "toolResult", "toolCallId": f"c{number}", "isError": False}
        content = [{"type": "text", "text": output}]
        messages += [
            {**reply, "content": [{**call, "arguments": {"command": command}}]},
            {**result, "content": content, "details": {"exitCode": code}},
        ]
    messages += [{**reply, "content": [{"type": "text", "text": ANSWER}], "stopReason": "stop"}]
    return [
        {"type": "session", "version": 3, "id": "run", "timestamp": TIME, "cwd": "/repo"},
        {"type": "model_change", "id": "e", "timestamp": TIME, "modelId": "m"},
        *(
            {"type": "message", "id": f"e{number}", "timestamp": TIME, "message": message}
            for number, message in enumerate(messages)
        ),
    ]


_OPENCODE_TOKENS = {"input": 100, "output": 15, "reasoning": 5, "cache": {"read": 40, "write": 0}}
_CREATED = {"created": MILLISECONDS, "completed": MILLISECONDS}


def opencode_1():
    def reply(number, part, finish):
        info = {"id": f"m{number}", "role": "assistant", "modelID": "m", "time": _CREATED}
        step = {"id": f"s{number}", "type": "step-finish", "tokens": _OPENCODE_TOKENS}
        info |= {"tokens": _OPENCODE_TOKENS, "finish": finish}
        return {"info": info, "parts": [{"id": f"p{number}", **part}, step]}

    asked = {"id": "u", "role": "user", "time": _CREATED}
    messages = [{"info": asked, "parts": [{"id": "p", "type": "text", "text": TASK}]}]
    for number, (command, output, code) in enumerate(CALLS):
        state = {"status": "completed", "input": {"command": command}, "output": output}
        call = {"type": "tool", "tool": "bash", "state": {**state, "metadata": {"exit": code}}}
        messages.append(reply(number, call, "tool-calls"))
    messages.append(reply(2, {"type": "text", "text": ANSWER}, "stop"))
    return {"info": {"id": "run", "directory": "/repo", "title": "Build"}, "messages": messages}


def opencode_2():
    reply = {"type": "assistant", "model": {"id": "m"}, "tokens": _OPENCODE_TOKENS}
    messages = [{"type": "user", "text": TASK}]
    for number, (command, output, code) in enumerate(CALLS):
        state = {"status": "completed", "input": {"command": command}, "metadata": {"exit": code}}
        state["content"] = [{"type": "text", "text": output}]
        call = {"type": "tool", "id": f"c{number}", "name": "shell", "state": state}
        messages.append({**reply, "content": [call]})
    messages += [{**reply, "content": [{"type": "text", "text": ANSWER}]}, {"type": "idle"}]
    return {
        "info": {"id": "run", "location": {"directory": "/repo"}},
        "messages": [{"id": f"m{n}", "time": _CREATED, **each} for n, each in enumerate(messages)],
    }


def atif(*steps, **more):
    metrics = {"prompt_tokens": 140, "cached_tokens": 40, "completion_tokens": 20}
    if not steps:
        steps = [{"source": "user", "message": TASK}]
        for number, (command, output, code) in enumerate(CALLS):
            step = atif_step({f"c{number}": command}, [(f"c{number}", output)], metrics=metrics)
            steps.append({**step, "extra": {"tool_result_is_error": bool(code)}})
        steps.append({"source": "agent", "message": ANSWER, "metrics": metrics})
    return {
        "schema_version": "ATIF-v1.6",
        "session_id": "run",
        "agent": {"name": "terminus-2", "model_name": "m"},
        "steps": [{"step_id": n, "timestamp": TIME, **step} for n, step in enumerate(steps, 1)],
        **more,
    }


def atif_step(commands, results, **more):
    calls = [
        {"tool_call_id": call, "function_name": "bash", "arguments": {"command": command}}
        for call, command in commands.items()
    ]
    seen = {"results": [{"source_call_id": call, "content": text} for call, text in results]}
    step = {"source": "agent", "message": "Executed bash" if calls else "", "tool_calls": calls}
    return {**step, "observation": seen, **more}


def mini_reply(content, **extra):
    usage = {"prompt_tokens": 140, "completion_tokens": 20}
    usage["prompt_tokens_details"] = {"cached_tokens": 40}
    response = {"id": "first", "model": "m", "created": MILLISECONDS // 1000, "usage": usage}
    return {"role": "assistant", "content": content, "extra": {"response": response, **extra}}


def mini(*messages):
    opening = [{"role": "system", "content": "Be useful."}, {"role": "user", "content": TASK}]
    return {
        "info": {"mini_version": "1.15.0", "config": {"environment": {"cwd": "/repo"}}},
        "messages": [*opening, *messages],
        "trajectory_format": "mini-swe-agent-1",
    }


def mini_1():
    messages = []
    for command, output, code in CALLS:
        seen = f"<returncode>{code}</returncode>\n<output>\n{output}</output>"
        messages += [mini_reply(f"```bash\n{command}\n```"), {"role": "user", "content": seen}]
    return mini(*messages, mini_reply(ANSWER))


def mini_2():
    messages = []
    for command, output, code in CALLS:
        seen = {"role": "tool", "content": "…", "extra": {"raw_output": output, "returncode": code}}
        messages += [mini_reply(None, actions=[{"command": command}]), seen]
    return mini(*messages, mini_reply(ANSWER, actions=[]), {"role": "exit", "content": ""})


SAMPLES = [
    claude_code,
    codex,
    gemini_cli,
    gemini_cli_document,
    openclaw,
    opencode_1,
    opencode_2,
    atif,
    mini_1,
    mini_2,
]


def records_of(log):
    """The list that grows as the run goes on."""
    return log if isinstance(log, list) else log.get("steps") or log["messages"]


def places(value):
    """Each holder and key in a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])
