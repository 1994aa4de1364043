"""`cogneti replay`, start-up and cleaning included, against only unzipping and parsing.

Both are in processor time, summed over all the processes.

uv run python -m benchmarks.replay CORPUS/*.jsonl.gz
"""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import medians, report

COGNETI = Path(sys.executable).with_name("cogneti")


def parse(files):
    for file in files:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)


def replay(files):
    subprocess.run([COGNETI, "replay", "--json", *files], check=True, capture_output=True)


def cpu_seconds():
    return sum(os.times()[:4])


def main(files):
    actions = {"replay": lambda: replay(files), "parse": lambda: parse(files)}
    used = medians(actions, rounds=3, clock=cpu_seconds)
    subject = "Replay against parsing, in processor seconds"
    return report(subject, used["replay"], used["parse"], 10)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]) if sys.argv[1:] else __doc__)
