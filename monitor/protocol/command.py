"""A command-line agent, called as a function: a prompt in, a reply out."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from monitor.lib.files import write_atomically
from monitor.protocol.exchange import MAX_REPLY

PLACEHOLDER = "{prompt}"
_GRACE_SECONDS = 5


@dataclass
class Agent:
    command: Sequence[str]
    reads_stdin: bool
    timeout: float | None
    pid_file: Path

    def call(self, prompt: str, variables: dict[str, str]) -> tuple[str, str]:
        """What it printed, and how it failed if it did."""
        words = [word.replace(PLACEHOLDER, prompt) for word in self.command]
        if words == list(self.command) and not self.reads_stdin:
            words.append(prompt)
        # Files, as a pipe would be held open by any server that the agent leaves running.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(prompt.encode() if self.reads_stdin else b"")
            given.seek(0)
            process = psutil.Popen(words, stdin=given, stdout=printed, env=os.environ | variables)
            failure = self._await(process)
            printed.seek(max(0, printed.seek(0, os.SEEK_END) - MAX_REPLY))
            return printed.read(MAX_REPLY).decode(errors="replace"), failure

    def end_orphan(self) -> None:
        """The agent of a driver that was killed must not work beside the next one."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            pid, created = self.pid_file.read_text().split()
            if (process := psutil.Process(int(pid))).create_time() == float(created):
                _end(process)
        self.pid_file.unlink(missing_ok=True)

    def _await(self, process: psutil.Popen) -> str:
        try:
            write_atomically(self.pid_file, f"{process.pid} {process.create_time()}")
            status = process.wait(self.timeout)
        except psutil.TimeoutExpired:
            return f"ran past the timeout of {self.timeout:g} seconds"
        finally:
            self.end_orphan()
        return f"exited with status {status:d}" if status else ""


def _end(process: psutil.Process) -> None:
    alive = [process, *process.children(recursive=True)]
    for send in (psutil.Process.terminate, psutil.Process.kill):
        for each in alive:
            with suppress(psutil.NoSuchProcess):
                send(each)
        _, alive = psutil.wait_procs(alive, _GRACE_SECONDS)
