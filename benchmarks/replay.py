"""`cogneti replay`, start-up and cleaning included, against only unzipping and parsing.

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
    print(f"Processor seconds on all cores: {used['replay']:.3g} / {used['parse']:.3g}")
    seconds = medians(actions, rounds=5)
    return report("Replay against parsing, in seconds", seconds["replay"], seconds["parse"], 10)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]) if sys.argv[1:] else __doc__)
