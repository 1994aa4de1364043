"""Solutions that pass their tests in the real sandbox, one that fails, and a hit in the cache."""

from cogneti_web.demo import stage
from memory.skills.artifacts import artifact_store
from memory.skills.attempts import Attempt
from memory.skills.library import skill_submit
from memory.skills.lookup import skill_lookup
from memory.skills.models import Outcome, Trace
from memory.skills.runs import Runner
from monitor.models import Project

_SPLIT = (
    "Split an amount in cents into equal instalments that add up to it.",
    "assert split(100, 3) == [34, 33, 33]\nassert split(10, 2) == [5, 5]",
)
_SLUG = (
    "Turn a product's name into a slug for its address.",
    "assert slug('Red  Mug') == 'red-mug'\nassert slug('Tea') == 'tea'",
)
_SOLUTIONS = [
    (_SPLIT, "def split(cents, parts):\n    return [cents // parts] * parts"),
    (
        _SPLIT,
        "def split(cents, parts):\n    each, left = divmod(cents, parts)\n"
        "    return [each + (at < left) for at in range(parts)]",
    ),
    (_SLUG, "def slug(name):\n    return '-'.join(name.lower().split())"),
]


def seed(project: Project) -> None:
    if Trace.objects.filter(project=project, outcome=Outcome.HIT).exists():
        return
    log = "\n".join(f"order {number}: exported in {number % 7 + 3} ms" for number in range(500))
    artifact_store(project=project, text=log, name="export.log", author=stage.AGENT)
    runner = Runner.for_command(project)
    for problem, solution in _SOLUTIONS:
        skill_submit(attempt=_attempt(project, *problem), runner=runner, solution=solution)
    skill_lookup(attempt=_attempt(project, *_SPLIT), runner=runner)


def _attempt(project: Project, task: str, tests: str) -> Attempt:
    return Attempt.of(project, task=task, tests=tests, author=stage.AGENT, model="simulated")
