"""Talks to `codex app-server` as Codex's own interfaces do, so that a test can be the person."""

import json
import subprocess
import tomllib
from contextlib import contextmanager


class CodexClient:
    def __init__(self, process):
        self._process = process

    def start(self):
        thread = self.ask("thread/start", approvalPolicy="on-request", sandbox="workspace-write")
        return thread["thread"]["id"]

    def fork(self, thread):
        return self.ask("thread/fork", threadId=thread)["thread"]["id"]

    def turn(self, thread, text, decision="decline"):
        """Runs one turn, and gives `decision` on every request for approval."""
        self.ask("turn/start", threadId=thread, input=[{"type": "text", "text": text}])
        for message in self._messages():
            if message.get("method", "").endswith("requestApproval"):
                self.send(id=message["id"], result={"decision": decision})
            elif message.get("method") == "turn/completed":
                return

    def ask(self, method, **params):
        self.send(id=method, method=method, params=params)
        answer = next(each for each in self._messages() if each.get("id") == method)
        assert "error" not in answer, answer
        return answer["result"]

    def send(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _messages(self):
        return map(json.loads, self._process.stdout)


@contextmanager
def codex_client(host, model):
    environment = host.environment(model)
    # The server takes no profile, so the offline settings go in one by one.
    settings = tomllib.loads((host.home / ".codex/offline.config.toml").read_text())
    command = [host.command()[0], "app-server", *(f"--config={each}" for each in _flat(settings))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=host.folder, env=environment, **pipes) as process:
        client = CodexClient(process)
        client.ask("initialize", clientInfo={"name": "tests", "version": "1"})
        client.send(method="initialized")
        yield client
        process.communicate(timeout=60)


def _flat(settings, prefix=""):
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}={json.dumps(value)}"
