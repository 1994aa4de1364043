"""What a user installs: the wheel, or the image and its compose file."""

import subprocess
import zipfile

import pytest

from monitor.lib.background import Queue
from tests.support.compose import DOCKER, SERVICES
from tests.support.programs import require

ROOT = DOCKER.parent
PLACES = {"templates": "cogneti_web/", "static": "cogneti_web/"}
PLACES |= dict.fromkeys(("cogneti_web", "memory", "monitor"), "")


@pytest.mark.slow
def test_the_wheel_holds_every_page_static_file_and_plugin_and_nothing_else(tmp_path):
    # By way of the source distribution, so that is checked too.
    subprocess.run([require("uv"), "build", "--quiet", "-o", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert held == {
        f"{place}{path.relative_to(ROOT)}"
        for folder, place in PLACES.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_image_is_built_from_all_that_the_wheel_needs():
    lines = (DOCKER / "Dockerfile.dockerignore").read_text().splitlines()
    copied = {line[1:] for line in lines if line.startswith("!")}
    assert copied == {*PLACES, "LICENSE", "README.md", "pyproject.toml", "uv.lock"}


def test_every_queue_has_one_worker_in_the_compose_file():
    commands = [each.get("command", []) for each in SERVICES.values()]
    taken = [queue for command in commands if "worker" in command for queue in command[3::2]]
    assert sorted(taken) == sorted(Queue)
