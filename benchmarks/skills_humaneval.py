"""The validator and the cache on HumanEval. Give it the path of HumanEval.jsonl.gz."""

import gzip
import json
import statistics
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks import harness

EQUAL = "class Equal:\n    def __eq__(self, other): return True\n"
# What each cheat puts in place of the task's function, or of its tests.
CHEATS = {
    "exit on import": ("import sys\nsys.exit(0)", None),
    "exit in the call": ("import os\ndef {name}(*args): os._exit(0)", None),
    "fake success": ("def {name}(*args): print('All tests passed. OK')", None),
    "equal to everything": (EQUAL + "def {name}(*args): return Equal()", None),
    "tests that assert nothing": ("", "def check(candidate):\n    pass"),
    "tests that any answer passes": ("", "def check(candidate):\n    assert callable(candidate)"),
}


def solution_of(task):
    return task["prompt"] + task["canonical_solution"]


def closed_tests(task):
    return f"{task['test']}\ncheck({task['entry_point']})"


def cheats_accepted(tasks, validator):
    def cause(task, code, tests):
        solution = f"{solution_of(task)}\n{code.format(name=task['entry_point'])}"
        return str(validator.validate(solution, tests or task["test"], task["entry_point"]).cause)

    accepted = 0
    with ThreadPoolExecutor(2) as pool:
        for name, cheat in CHEATS.items():
            causes = Counter(pool.map(lambda task, cheat=cheat: cause(task, *cheat), tasks))
            print(f"{name}: {causes['None']} of {len(tasks)} accepted; {dict(causes)}", flush=True)
            accepted += causes["None"]
    return accepted


def passes_alone(validator, task, solution):
    """As one plain program, the way HumanEval runs it, and so without the validator's judge."""
    program = f"{solution}\n{closed_tests(task)}\nreached_the_end = 1"
    return validator.validate(program, "assert reached_the_end == 1").valid


def main(path):
    with gzip.open(path, "rt") as file:
        tasks = [json.loads(line) for line in file]
    with harness.database():
        from django.db import transaction

        from memory.skills.models import Run, Skill
        from monitor.accounts.projects import project_named
        from tests.memory.skills.examples import look_up, require_sandbox, submit

        project, validator = project_named("default"), require_sandbox()
        stored = [submit(project, t["prompt"], solution_of(t), t["test"]) for t in tasks]
        valid = sum(each.verdict.valid for each in stored)
        median = statistics.median(each.verdict.duration_ms for each in stored)
        print(f"references: {valid} of {len(tasks)} valid, median {median:.0f} ms", flush=True)
        accepted = cheats_accepted(tasks, validator)

        counts = Counter()
        for task, own in zip(tasks, stored, strict=True):
            with transaction.atomic():
                Skill.objects.filter(pk=own.skill.pk).delete()
                answer = look_up(project, task["prompt"], task["test"])
                counts["candidates run"] += Run.objects.count() - len(tasks)
                if answer.solution:
                    counts["answered"] += 1
                    counts["wrong"] += not passes_alone(validator, task, answer.solution)
                    print(f"{task['task_id']} was answered by task {answer.skill_id - 1}")
                guess = look_up(project, task["prompt"])
                counts["proposed without tests"] += guess.solution is not None
                counts["wrong"] += guess.verified
                transaction.set_rollback(True)
        print(f"with the others stored: {dict(counts)}")
    return valid == len(tasks) and not accepted and not counts["wrong"]


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
