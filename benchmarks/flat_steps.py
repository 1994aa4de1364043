"""Time and memory per step, early and late in one long session."""

import sys
import time
from itertools import count, islice

import psutil

from benchmarks.harness import database, medians, report
from tests.support.events import FAILING, edit, read, shell, usage

SHORT, LONG = 1_000, 100_000
BATCH = 500


def work():
    """New files, commands and errors without end, and a loop now and then."""
    for number in count():
        yield read(f"src/part_{number}/module.py")
        yield edit(f"src/part_{number}/module.py", f"old {number}", f"new {number}")
        yield shell(f"pytest tests/part_{number}", f"E{number}: {number % 7} failed", ok=False)
        yield shell(f"pytest tests/part_{number}", f"{number} passed")
        if number % 50 == 0:
            yield from [FAILING] * 4


class Agent:
    def __init__(self, project, key):
        self.project, self.key = project, key
        self.calls = ({"id": str(number), **call} for number, call in enumerate(work()))

    def take(self, steps):
        from cogneti_web import gateway

        events = [
            {"session": self.key, **each} for each in (usage(900), *islice(self.calls, steps))
        ]
        gateway.receive(project=self.project, events=events)

    def advance(self, steps):
        for _ in range(steps // BATCH):
            self.take(BATCH)

    def state_bytes(self):
        return len(self.project.sessions.get(key=self.key).engine_state)


def main():
    from monitor.accounts.projects import project_named

    short, long = (Agent(project_named("default"), key) for key in ("short", "long"))
    short.advance(SHORT)
    long.advance(SHORT)
    early_memory = psutil.Process().memory_info().rss
    for done in range(SHORT, LONG, 9_000):
        print(f"{done:,} of {LONG:,} steps", file=sys.stderr)
        long.advance(9_000)
    late_memory = psutil.Process().memory_info().rss

    one_step = {"short": lambda: short.take(1), "long": lambda: long.take(1)}
    wall, processor = medians(one_step, 100), medians(one_step, 100, time.process_time)
    print(f"At {LONG:,} steps against {SHORT:,}:")
    return [
        report("ms a step, committed", wall["long"] * 1e3, wall["short"] * 1e3, 1.25),
        report("ms of processor a step", processor["long"] * 1e3, processor["short"] * 1e3, 1.25),
        report("bytes of engine state", long.state_bytes(), short.state_bytes(), 1.25),
        report("MB of process memory", late_memory / 1e6, early_memory / 1e6, 1.25),
    ]


if __name__ == "__main__":
    with database():
        sys.exit(not all(main()))
