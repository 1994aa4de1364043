"""How the time and memory of consolidation grow with the number of traces."""

import random
import sys
import time
import tracemalloc
from collections import defaultdict
from datetime import timedelta
from functools import partial
from itertools import accumulate

from benchmarks import harness

SIZES = (10_000, 100_000)
WORDINGS = 4
# One problem in this many has two different solutions, which only the sandbox can choose between.
RIVALRY = 100
_VOCABULARY = [f"w{number}" for number in range(20_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_VOCABULARY) + 1)))


def fill(project, *, traces, traces_per_skill):
    """Made-up problems of 30 words. Each wording of one has 3 of them changed."""
    from django.utils import timezone

    from memory.skills.matching import digest, task_digest, terms
    from memory.skills.models import Proof, Skill, Trace

    chance, now, skills, proofs = random.Random(1), timezone.now(), [], []
    draw = partial(chance.choices, _VOCABULARY, cum_weights=_ZIPF)
    for problem in range(traces // traces_per_skill // WORDINGS):
        words, tests = draw(k=30), f"assert shift(1) == {problem + 1}"
        for wording in range(WORDINGS):
            task = " ".join([*chance.sample(words, 27), *draw(k=3)])
            total = f"x + {problem}" if wording or problem % RIVALRY else f"{problem} + x"
            solution = f"def shift(x): return {total}"
            shared = {"task": task, "solution": solution}
            digests = {"task_digest": task_digest(task), "solution_digest": digest(solution)}
            skill = Skill(project=project, terms=terms(task), **shared, **digests)
            results = {"tests": tests, "tests_digest": digest(tests), "checks": 1, "duration_ms": 1}
            skills.append(skill)
            proofs.append(Proof(skill=skill, key=digest(task, tests), **shared, **results))
    Skill.objects.bulk_create(skills, batch_size=2000)
    Proof.objects.bulk_create(proofs, batch_size=2000)
    rows = (
        Trace(
            project=project,
            skill=skill,
            task=skill.task,
            task_digest=skill.task_digest,
            outcome=chance.choices(["hit", "failed"], [9, 1])[0] if number else "passed",
            duration_ms=1,
            created_at=now - timedelta(days=chance.random() * 90),
        )
        for skill in skills
        for number in range(traces_per_skill)
    )
    Trace.objects.bulk_create(rows, batch_size=2000)


def main(traces_per_skill):
    with harness.database():
        from django.db import connection

        from memory.skills.consolidation import skills_consolidate
        from memory.skills.models import Run, Skill
        from monitor.accounts.projects import project_create
        from tests.memory.skills.examples import runner

        projects = {size: project_create(name=f"size {size}") for size in SIZES}
        for size, project in projects.items():
            fill(project, traces=size, traces_per_skill=traces_per_skill)
        connection.cursor().execute("ANALYZE")

        def from_scratch(project):
            """Forgets all but the sandbox's verdicts, and returns the seconds that it took."""
            Skill.objects.filter(project=project).update(weight=0, pattern=None)
            began = time.perf_counter()
            skills_consolidate(runner=runner(project))
            return time.perf_counter() - began

        first, peaks, later = {}, {}, defaultdict(list)
        for size, project in projects.items():
            first[size] = from_scratch(project)
            tracemalloc.start()
            again = skills_consolidate(runner=runner(project))
            peaks[size] = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            assert again.changed == 0
            runs = Run.objects.filter(project=project).count()
            problems = again.skills // WORDINGS
            print(f"{again}, of {problems:,} problems, with {runs} sandbox runs", flush=True)
        for _ in range(3):
            for size, project in projects.items():
                later[size].append(from_scratch(project))
    small, large = SIZES
    figures = {
        "first run, s": first,
        "verdicts remembered, s": {size: sorted(times)[1] for size, times in later.items()},
        "peak memory, MiB": peaks,
    }
    kept = [harness.report(name, of[large], of[small], 15) for name, of in figures.items()]
    return all(kept)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 5))
