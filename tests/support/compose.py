"""The services of docker/compose.yaml, as plain processes."""

import os
import subprocess
from pathlib import Path

import yaml

from tests.support.server import Server

DOCKER = Path(__file__).parents[2] / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


class Container(Server):
    """Runs a service's command, with this machine's addresses and paths in place of Docker's."""

    def __init__(self, name, folder, env):
        self._service = SERVICES[name]
        assert env.keys() <= self._service["environment"].keys()
        _, command, *options = self._service["command"]
        options = [each.replace("0.0.0.0", "127.0.0.1") for each in options]
        own = {
            "COGNETI_HOME": str(folder / ("data" if self._service["volumes"] else name)),
            "COGNETI_HEALTH_FILE": str(folder / f"{name}.healthy"),
        }
        super().__init__(*options, command=command, env=env | own)

    def is_healthy(self):
        _, script = self._service["healthcheck"]["test"]
        script = script.replace("$$", "$").replace("7411", str(self.port))
        done = subprocess.run(script, shell=True, env=os.environ | self.env, capture_output=True)
        return done.returncode == 0
