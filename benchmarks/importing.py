"""`cogneti import` beside agentsview's `sync` of the same logs, and its memory at scale.

unshare --net sh -c 'ip link set lo up && python -m benchmarks.importing SESSIONS AGENTSVIEW'
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.harness import database, medians, report
from tests.support.server import COGNETI


def unpack(logs, home):
    for log in logs:
        target = home / ".claude/projects" / f"-{log.parent.name}" / log.name.removesuffix(".gz")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(gzip.decompress(log.read_bytes()))
    return home / ".claude/projects"


def sync(program, home):
    """Into an empty store. It leaves a daemon behind, which `stop` ends."""
    env = {"HOME": str(home), "PATH": os.defpath, "AGENTSVIEW_DATA_DIR": tempfile.mkdtemp(dir=home)}
    subprocess.run([program, "sync"], env=env, check=True, capture_output=True)
    return lambda: subprocess.run(
        [program, "daemon", "stop"], env=env, check=True, capture_output=True
    )


def start_import(folder):
    name = os.urandom(4).hex()
    from monitor.accounts.projects import project_create

    project_create(name=name)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen([COGNETI, "import", folder, "--project", name], **quiet)


def peak_megabytes(folder):
    running, peak = start_import(folder), 0
    while running.poll() is None:
        with suppress(psutil.Error):
            processes = (running, *running.children())
            peak = max(peak, sum(each.memory_full_info().pss for each in processes))
        time.sleep(0.2)
    assert running.returncode == 0
    return peak / 1e6


def main(sessions, program):
    logs, stops = sorted(sessions.rglob("*.jsonl.gz")), []
    with tempfile.TemporaryDirectory() as folder, database():
        whole, tenth = unpack(logs, Path(folder, "all")), unpack(logs[::10], Path(folder, "tenth"))

        def ours():
            assert start_import(whole).wait() == 0

        try:
            actions = {
                "ours": ours,
                "theirs": lambda: stops.append(sync(program, whole.parents[1])),
            }
            seconds = medians(actions, rounds=int(os.environ.get("ROUNDS", "3")))
        finally:
            for stop in stops:
                stop()
        memory = peak_megabytes(whole), peak_megabytes(tenth)
    return [
        report("Seconds to import, against agentsview", seconds["ours"], seconds["theirs"], 1.0),
        report("MB at the peak, with ten times the history", *memory, 1.5),
    ]


if __name__ == "__main__":
    sys.exit(not all(main(Path(sys.argv[1]), sys.argv[2])) if sys.argv[2:] else __doc__)
