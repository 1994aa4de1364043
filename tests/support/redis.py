import subprocess

from tests.support.programs import require
from tests.support.server import free_port


class Redis:
    """A Redis that keeps nothing. It can be killed and started again on the same port."""

    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def start(self):
        options = ["--port", str(self._port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(
            [require("redis-server"), *options], cwd=self._folder, stdout=subprocess.PIPE
        )
        assert any(b"Ready to accept" in line for line in self.process.stdout)
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()
