"""A person at the real Claude Code, played through its streaming interface."""

import json
import subprocess
from contextlib import contextmanager


class Person:
    def __init__(self, process):
        self._process = process
        self.result = {}  # The host's own account of the latest turn.

    def ask(self, text, *answers):
        self._send(type="user", message={"role": "user", "content": text})
        self.wait(*answers)

    def wait(self, *answers):
        """For the turn's end. Each answer is to one request for permission."""
        answers = iter(answers)
        for line in map(json.loads, self._process.stdout):
            if line["type"] == "result":
                self.result = line
                return
            if line["type"] == "control_request":
                reply = {"request_id": line["request_id"], "response": next(answers)}
                self._send(type="control_response", response={"subtype": "success", **reply})
        raise AssertionError("Claude Code ended in the middle of a turn")

    def interrupt(self):
        self._send(type="control_request", request_id="stop", request={"subtype": "interrupt"})

    def _send(self, **line):
        print(json.dumps(line), file=self._process.stdin, flush=True)


@contextmanager
def person_at(host, model, *options):
    command = [
        *host.command(),
        *("--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
        *("--permission-prompt-tool", "stdio", *options),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=host.folder, env=host.environment(model), **pipes) as run:
        try:
            yield Person(run)
            run.communicate(timeout=60)
        finally:
            run.kill()
