"""How many failed and successful runs get a reflection, also with each source left out in turn.

uv run python -m benchmarks.detection CORPUS/*.jsonl.gz

Each file is one source, whose runs carry an outcome on `session_end`. The engine never reads it.

The search tries several values of each threshold on the other sources, and keeps those that catch
the most failed runs, less three for each false alarm, within 3% false alarms. The defaults are not
its choice: `rewrite_limit` and `barren_limit` are set later, as healthy work can reach its values,
and `retry_limit` and `claim_checks` earlier, to tell a plain loop or an untested claim.
"""

import sys
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from monitor.engine import EngineState, step
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.trajectories.files import Reporter, read_events

# Each threshold, the detectors that it moves, and the values to try. The default is tried too, and
# wins a tie. As no detector has two, four passes over the runs give every combination.
GRID = {
    "retry_limit": (("repeat", "same_error"), (2, 4, 5)),
    "round_limit": (("no_improvement",), (3, 4, 7)),
    "rewrite_limit": (("rewriting",), (3, 6, 8)),
    "barren_limit": (("nothing_new",), (5, 6, 12)),
    "claim_checks": (("false_claim",), (1, 3, 4)),
    "open_item_limit": (("stopped_early",), (3, 4, 5)),
    "health_threshold": (("low_health",), (25, 45, 55)),
}
PROFILES = [DEFAULT_PROFILE] + [
    replace(DEFAULT_PROFILE, **{name: values[at] for name, (_, values) in GRID.items()})
    for at in range(3)
]
DEFAULTS = (0,) * len(GRID)
THRESHOLD_OF = {name: at for at, (names, _) in enumerate(GRID.values()) for name in names}
FALSE_ALARM_COST = 3  # In failed runs caught.
MOST_FALSE_ALARMS = 0.03


class Run(NamedTuple):
    source: str
    failed: bool
    steps: int
    firsts: list[dict[str, int]]  # For each profile, the step at which each detector is first sure.

    def alarm(self, choice):
        """The step of the first reflection, with each threshold from its chosen profile."""
        steps = [
            first
            for at, firsts in enumerate(self.firsts)
            for name, first in firsts.items()
            if at == (choice[THRESHOLD_OF[name]] if name in THRESHOLD_OF else 0)
        ]
        return min(steps, default=None)


def runs_in(path):
    sessions = defaultdict(list)
    for clean in read_events(path, Reporter(print)):
        sessions[clean.event.session].append(clean.event)
    for events in sessions.values():
        if outcome := getattr(events[-1], "outcome", None):
            scored = [firsts_in(events, profile) for profile in PROFILES]
            firsts = [each for _, each in scored]
            yield Run(path.name.split(".")[0], outcome == "failure", scored[0][0], firsts)


def firsts_in(events, profile):
    state, firsts = EngineState(), {}
    for event in events:
        state, reading = step(state, event, profile)
        for pattern in reading.patterns if reading else ():
            firsts.setdefault(pattern.detector, reading.step)
    return state.steps, firsts


def best_choice(runs):
    """The thresholds that gain most on these runs, within the limit on false alarms."""

    def alarmed(threshold, at):
        return sum(
            1 << number
            for number, run in enumerate(runs)
            if any(THRESHOLD_OF.get(name) == threshold for name in run.firsts[at])
        )

    always = alarmed(None, 0)
    sets = [[alarmed(each, at) for at in range(len(PROFILES))] for each in range(len(GRID))]
    failed = sum(run.failed << number for number, run in enumerate(runs))
    allowed = MOST_FALSE_ALARMS * sum(not run.failed for run in runs)

    def gain(choice):
        union = always
        for options, at in zip(sets, choice, strict=True):
            union |= options[at]
        caught, false = (union & failed).bit_count(), (union & ~failed).bit_count()
        return false <= allowed, caught - FALSE_ALARM_COST * false

    return max(product(range(len(PROFILES)), repeat=len(GRID)), key=gain)


def figures(alarms):
    """Failed runs caught, those only at their last step, successes, failed steps after."""
    failed = [(run, at) for run, at in alarms if run.failed]
    passed = [at for run, at in alarms if not run.failed]
    caught = [run.steps - at for run, at in failed if at is not None]
    shares = (
        (len(caught), len(failed)),
        (caught.count(0), len(failed)),
        (len(passed) - passed.count(None), len(passed)),
        (sum(caught), sum(run.steps for run, _ in failed)),
    )
    return "".join(f"{part / max(whole, 1):>11.1%}" for part, whole in shares)


def changes(choice):
    moved = ((name, at) for name, at in zip(GRID, choice, strict=True) if at)
    return ", ".join(f"{name}={getattr(PROFILES[at], name)}" for name, at in moved) or "defaults"


def table(title, runs, choices):
    print(f"\n{title:24}", *(f"{h:>10}" for h in ("failed", "at the end", "successes", "after")))
    alarms = [(run, run.alarm(choices[run.source])) for run in runs]
    for source, choice in choices.items():
        own = [each for each in alarms if each[0].source == source]
        print(f"{source:24}{figures(own)}  {changes(choice)}")
    print(f"{'all':24}{figures(alarms)}")


def main(files):
    runs = [run for file in files for run in runs_in(Path(file))]
    sources = list(dict.fromkeys(run.source for run in runs))
    table("Default profile", runs, dict.fromkeys(sources, DEFAULTS))
    left_out = {each: best_choice([run for run in runs if run.source != each]) for each in sources}
    table("Chosen on the others", runs, left_out)
    print(f"\nChosen on all sources: {changes(best_choice(runs))}")
    print("\nFailed and successful runs in which each detector is sure")
    counts = Counter((name, run.failed) for run in runs for name in run.firsts[0])
    for name in sorted({name for name, _ in counts}):
        print(f"{name:24}{counts[name, True]:6}{counts[name, False]:6}")


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
