"""The delay that each adapter adds to a tool call, beside a hook that does nothing.

Each is installed by `cogneti connect` and called as its host calls it, but without the host, whose
own time per call varies by more than an adapter takes. Every call comes with a model reply's usage.
"""

import http.client
import importlib
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import medians, report, stack
from cogneti_web.stack import home
from monitor.hosts.plans import Site
from monitor.hosts.setups.claude_code import hooks as claude_hooks
from tests.support.hosts import git_repository
from tests.support.server import cogneti

ROUNDS = 100
OUTPUT = "a line of output\n" * 40
numbers = itertools.count()


def plain_request():
    args = {"command": f"cat {next(numbers)}"}
    call = {"type": "tool_call", "tool": "Bash", "args": args, "ok": True, "output": OUTPUT}
    return json.dumps({"events": [{"session": "plain", **call}]})


def claude_code(n, call):
    usage = {"input_tokens": 9, "output_tokens": 9}
    message = {"id": n, "model": "m", "content": [], "usage": usage}
    hooks = {
        "PostToolUse": call | {"tool_response": {"stdout": OUTPUT, "stderr": ""}},
        "PostToolBatch": {"tool_calls": [call | {"tool_response": OUTPUT}]},
    }
    return {"type": "assistant", "uuid": n, "message": message}, hooks


def codex(n, call):
    usage = {"input_tokens": 9, "output_tokens": 9, "cached_input_tokens": 0}
    entry = {"thread_id": "codex", "response_id": n, "usage": usage}
    hooks = {"PostToolUse": call | {"tool_response": OUTPUT}}
    return {"type": "token_usage_record", "payload": entry}, hooks


def gemini_cli(n, call):
    tokens = {"input": 9, "output": 9, "cached": 0, "thoughts": 0}
    hooks = {"AfterTool": call | {"tool_response": {"llmContent": OUTPUT}}}
    return {"id": n, "type": "gemini", "content": "", "tokens": tokens}, hooks


def command_hook(script, folder, url, token):
    """Seconds for the hooks of one call, for as many hooks that do nothing, and for curl."""
    host = script.__name__.replace("_", "-")
    transcript = folder / f"{host}.jsonl"
    common = {"session_id": host, "cwd": str(folder), "transcript_path": str(transcript)}

    def tool_call(commands, log):
        n = str(next(numbers))
        call = {"tool_name": "Bash", "tool_input": {"command": f"cat {n}"}, "tool_use_id": n}
        record, hooks = script(n, call)
        with log.open("a") as file:
            print(json.dumps(record), file=file)
        for name, fields in hooks.items():
            payload = json.dumps(common | fields | {"hook_event_name": name})
            run(["sh", "-c", commands.get(name, "cat >/dev/null")], payload)

    site = Site(host, home.folder(), folder)
    handlers = claude_hooks(site) if script is claude_code else site.hooks()
    commands = {name: handler["command"] for name, handler in handlers.items()}
    curl = ["curl", "-sf", "--noproxy", "*", "--json", "@-", "--oauth2-bearer", token]
    actions = {
        "adapter": lambda: tool_call(commands, transcript),
        "nothing": lambda: tool_call({}, folder / "unread.jsonl"),
        "plain": lambda: run([*curl, f"{url}/api/v1/events"], plain_request()),
    }
    return medians(actions, ROUNDS)


def plugin(name, path, folder, url, token):
    settings = {"folder": str(folder), "url": url, "token": token, "output": OUTPUT}
    driver = Path(__file__).with_name("adapters.mjs")
    return json.loads(run(["node", driver, name, path], json.dumps(settings | {"rounds": ROUNDS})))


def python_client(folder, url, token):
    sys.path.append(str(folder))
    client = importlib.import_module("cogneti_client")
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post():
        connection.request("POST", "/api/v1/events", plain_request().encode(), headers)
        assert json.load(connection.getresponse())["accepted"]

    def cat(path):
        return OUTPUT

    watched = client.tool(cat)
    with client.Session("python") as session:
        actions = {
            "adapter": lambda: (session.usage(9, 9), watched(next(numbers))),
            "nothing": lambda: cat(next(numbers)),
            "plain": post,
        }
        return medians(actions, ROUNDS)


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def main():
    with stack() as server, tempfile.TemporaryDirectory() as scratch:
        from monitor.models import Session

        folder = git_repository(Path(scratch).resolve() / "repository")
        token = cogneti("token", "create", "--project", "default").stdout.strip()
        for host in ("claude-code", "codex", "gemini-cli", "opencode", "openclaw", "python"):
            options = ["--dir", folder, "--token", token, "--deadline", 20]
            cogneti("connect", host, *options, env={"HOME": scratch})
        where, results = (folder, server.url, token), []

        def show(name, seconds, most):
            # An adapter that sent nothing would be fast too.
            session = Session.objects.get(key=name)
            assert (session.steps, session.tokens.input) == (ROUNDS + 1, 9 * (ROUNDS + 1))
            added = (seconds["adapter"] - seconds["nothing"]) * 1000
            subject = f"{name} (no-op hook {seconds['nothing'] * 1000:.2f} ms), ms added / plain"
            results.append(report(subject, added, seconds["plain"] * 1000, most))

        for script in (claude_code, codex, gemini_cli):
            show(script.__name__.replace("_", "-"), command_hook(script, *where), most=3)
        for name in ("opencode-1", "opencode-2"):
            show(name, plugin(name, folder / ".opencode/plugins/cogneti.js", *where), most=2)
        show("openclaw", plugin("openclaw", f"{scratch}/.openclaw/cogneti/index.js", *where), 2)
        show("python", python_client(*where), most=2)
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
