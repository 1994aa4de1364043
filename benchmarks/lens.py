"""How well corrections are told from other prompts, and what a lens adds to a hook."""

import random
import sys
from itertools import count
from pathlib import Path

from benchmarks import harness
from memory.lens.rules.corrections import Verdict, judge
from memory.lens.rules.records import Record
from tests.support.events import prompt, read, start

PROMPTS = Path(__file__).parent.parent / "tests/memory/lens/fixtures"
ENTRIES = 1000


def corrections():
    for path in sorted(PROMPTS.glob("prompts.*.txt")):
        lines = path.read_text("utf-8").splitlines()
        for label, name in (("-", "other prompts"), ("+", "corrections")):
            verdicts = [judge(line[2:]) for line in lines if line.startswith(label)]
            triggered = len(verdicts) - verdicts.count(Verdict.NEITHER)
            print(f"{path.name}: {triggered} of {len(verdicts)} {name} trigger")


def hooks():
    from memory.lens.importing import records_import
    from monitor.accounts.projects import project_create
    from tests.support.api import Api

    dice, numbers = random.Random(0), count()
    words = ["".join(dice.choices("bcdfgklmnprt", k=6)) for _ in range(2000)]

    def sentence():
        return " ".join(dice.sample(words, 10))

    plain, full = project_create(name="plain"), project_create(name="full")
    records_import(project=full, records=[Record("perception", sentence()) for _ in range(ENTRIES)])
    agents = {"plain": Api(plain), "full": Api(full)}
    subjects = {
        "tool call": (lambda api: api.send(read(f"{next(numbers)}.py")), 1.2),
        "prompt": (lambda api: api.send(prompt(sentence())), 4),
        "session start": (lambda api: api.send(start(), session=str(next(numbers))), 4),
    }
    kept = []
    for subject, (send, most) in subjects.items():
        actions = {name: lambda api=api, send=send: send(api) for name, api in agents.items()}
        seconds = harness.medians(actions)
        title = f"{subject}, {ENTRIES} entries against none"
        kept.append(harness.report(title, seconds["full"], seconds["plain"], most))
    return all(kept)


if __name__ == "__main__":
    corrections()
    with harness.database():
        from django.test.utils import setup_test_environment

        setup_test_environment()
        sys.exit(not hooks())
