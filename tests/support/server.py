"""The real `cogneti` command, as a user runs it."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psutil

from tests.support.programs import eventually

COGNETI = str(Path(sys.executable).with_name("cogneti"))


def cogneti(*args, env=None, check=True, **options):
    done = subprocess.run(
        [COGNETI, *map(str, args)],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        **options,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """`cogneti up`, or one part of it. It can be stopped and started again on the same port."""

    def __init__(self, *options, env=None, command="up", program=COGNETI):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = env or {}
        port = ["--port", str(self.port)] if command in ("up", "web") else []
        self._command = [program, command, *options, *port]

    def start(self):
        return self.launch().await_ready()

    def launch(self):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            self._command,
            env=os.environ | self.env,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )
        return self

    def await_ready(self):
        eventually(lambda: "Ready." in self.output or self.process.poll() is not None, 240)
        assert self.process.poll() is None, self.output
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(90)

    @property
    def output(self):
        return os.pread(self._log.fileno(), 1 << 22, 0).decode()

    @property
    def sign_in_link(self):
        return re.search(r"http\S+/login/\S+", self.output)[0]

    def sign_in(self):
        """Opens the link and presses its button."""
        with httpx.Client(timeout=60) as browser:
            page = browser.get(self.sign_in_link).text
            token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
            return browser.post(self.sign_in_link, data={"csrfmiddlewaretoken": token})

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def service(self, name):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if name in child.cmdline())

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()
