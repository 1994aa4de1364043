"""Whether the comparison finds what is there, and nothing else, in scripted agents.

Each trial is a project whose sessions go through the gateway and Postgres, and whose report is
read after each day. Halfway, the share changes and the work gets easier, which would mislead a
comparison that pooled the two periods. This tests the method, and says nothing of real models.
"""

import argparse
import statistics
from collections import Counter, defaultdict
from dataclasses import asdict
from random import Random

from benchmarks.harness import database
from tests.support import events as ev

SESSIONS_A_DAY = 20
PERIODS = ((0.5, 0.25), (0.3, 0.55))  # The share, and the chance of recovering unprompted.
SUCCESS = {True: 0.85, False: 0.15}  # By whether the agent recovered.
TOKENS = {True: 40_000, False: 120_000}
RUT = [ev.read("settings.py")] * 4
DELEGATES, UNKNOWN_OUTCOME = 0.1, 0.1
AGENTS = {"ignore": 0.0, "heed": 0.35}  # What a reflection adds to the chance of recovering.


def truths(lift):
    return {
        "strategy_change": lift,
        "success": lift * (SUCCESS[True] - SUCCESS[False]),
        "tokens": (TOKENS[True] / TOKENS[False]) ** lift - 1,
    }


def live_a_day(project, day, unprompted, lift, chance):
    """An agent knows only what the gateway's reply tells it, and never its arm."""
    from cogneti_web import gateway

    def send(events):
        batch = [event | {"session": key} for key, event in events]
        return {each.session.key for each in gateway.receive(project=project, events=batch).inject}

    roots = [f"{day}-{number}" for number in range(SESSIONS_A_DAY)]
    workers = {root: f"{root} child" if chance.random() < DELEGATES else root for root in roots}
    told = send(
        (worker, event)
        for root, worker in workers.items()
        for event in ([ev.start(parent=root)] if worker != root else []) + RUT
    )
    rest = []
    for root, worker in workers.items():
        recovers = chance.random() < unprompted + lift * (worker in told)
        retry = ev.read("./settings.py", offset=chance.randrange(9))
        spent = ev.usage(round(TOKENS[recovers] * chance.lognormvariate(0, 0.5)))
        rest += [(worker, event) for event in (*(ev.healthy(2) if recovers else [retry]), spent)]
        outcome = "success" if chance.random() < SUCCESS[recovers] else "failure"
        known = chance.random() > UNKNOWN_OUTCOME
        rest.append((root, ev.END | {"outcome": outcome if known else None}))
    send(rest)


def trial(name, lift, days):
    """Each day's estimates."""
    from monitor.accounts.projects import project_create
    from monitor.evidence.report import report_of
    from monitor.oversight.settings import project_update

    project, chance = project_create(name=name), Random(name)
    for day in range(days):
        share, unprompted = PERIODS[2 * day // days]
        if share != project.holdout:
            project = project_update(project=project, changes={"holdout": share})
        live_a_day(project, day, unprompted, lift, chance)
        yield asdict(report_of(project).estimates)


def summarise(agents, trials):
    tallies, margins, effects = defaultdict(Counter), defaultdict(list), defaultdict(list)
    for looks in trials:
        for measure, truth in truths(AGENTS[agents]).items():
            seen = [look[measure] for look in looks if look[measure]["effect"] is not None]
            tallies[measure]["missed"] += any(not e["low"] <= truth <= e["high"] for e in seen)
            tallies[measure]["found"] += any(e["finding"] in ("higher", "lower") for e in seen)
            margins[measure] += [(e["high"] - e["low"]) / 2 for e in seen[-1:]]
            effects[measure] += [e["effect"] for e in seen[-1:]]
    for measure, truth in truths(AGENTS[agents]).items():
        print(
            f"agents that {agents}, {measure}: in {len(trials)} trials, "
            f"{tallies[measure]['found']} ever found an effect and "
            f"{tallies[measure]['missed']} ever missed the true {truth:+.3f}; "
            f"last day's mean {statistics.mean(effects[measure]):+.3f} "
            f"± {statistics.mean(margins[measure]):.3f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="For each kind of agent.")
    parser.add_argument("--days", type=int, default=8, choices=range(4, 366), metavar="DAYS")
    options = parser.parse_args()
    with database():
        for agents, lift in AGENTS.items():
            names = (f"{agents} {number}" for number in range(options.trials))
            summarise(agents, [list(trial(name, lift, options.days)) for name in names])


if __name__ == "__main__":
    main()
