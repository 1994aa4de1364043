"""The cache first, and then a model, for a bounded number of tries."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from memory.skills import matching, retrieval, source
from memory.skills.attempts import Attempt, trace_record
from memory.skills.clusters.recording import attempt_error_record
from memory.skills.library import skill_submit
from memory.skills.lookup import skill_lookup
from memory.skills.models import Failure, Outcome, Skill
from memory.skills.runs import Runner
from memory.skills.solving.endpoint import Endpoint, ModelError, code_in
from monitor.cleaning.values import clean_text
from monitor.engine.text import one_line, quote
from monitor.lib.errors import CognetiError

MAX_RELATED = 2
_TOOLS = ("cache", "model")
_TESTS_LENGTH = 6000
_FRAGMENT_LENGTH = 2000
_REQUEST = (
    "Solve this task in Python, with the standard library only. Answer with one complete code "
    "block that holds the solution and its imports, and no tests. It must work for all inputs, "
    "not only the tested ones."
)


@dataclass
class Solved:
    solution: str
    source: str  # "exact", "similar" or "model".
    model_calls: int
    milliseconds: float


def task_solve(
    *,
    attempt: Attempt,
    runner: Runner,
    endpoint: Endpoint,
    tries: int,
    tell: Callable[[str], None],
) -> Solved:
    if not attempt.tests:
        raise CognetiError("the tests are empty")
    answer = skill_lookup(attempt=attempt, runner=runner)
    if answer.solution and answer.verified:
        return Solved(answer.solution, answer.match, 0, attempt.elapsed_ms)
    if error := source.syntax_error(attempt.tests):
        raise CognetiError(f"the tests are not Python: {error}")
    runner.require_sandbox()
    candidates = retrieval.similar(attempt, matching.RELATED)[:MAX_RELATED]
    related = [candidate.skill for candidate in candidates]
    path, last = ["No stored solution was proven for this task."], ""
    for call in range(1, tries + 1):
        tell(f"Asking {endpoint.model} (try {call} of {tries})")
        this_try = replace(attempt, model=endpoint.model, began=monotonic())
        avoid = retrieval.failures_to_avoid(attempt)
        prompt = _prompt(
            task=attempt.stored_task, tests=attempt.tests, related=related, avoid=avoid
        )
        reply = _ask(this_try, endpoint, prompt)
        if not (code := code_in(reply)):
            last = f"the model answered with no Python code: {quote(clean_text(reply))}"
            _error_record(this_try, last)
        else:
            asked = {"task": attempt.task, "tests": attempt.tests}
            code = source.adapt(code, written_for=attempt.task, **asked) or code
            submission = skill_submit(
                attempt=this_try,
                runner=runner,
                solution=code,
                path=[*path, f"Try {call} by {endpoint.model} passed."],
                tools=_TOOLS,
                fragments=len(related) + len(avoid),
                context=prompt,
            )
            verdict = submission.verdict
            if verdict.valid:
                if submission.note:
                    tell(submission.note)
                return Solved(code.rstrip(), "model", call, attempt.elapsed_ms)
            last = f"{verdict.cause}: {one_line(verdict.error, 300)}"
            if verdict.faults_the_tests:
                raise CognetiError(f"no solution can pass these tests ({last})")
        path.append(f"Try {call} by {endpoint.model} failed: {last}")
        if call < tries:
            tell(f"Rejected: {last}")
    spent = f"{tries} model call{'s' * (tries > 1)}, {attempt.elapsed_ms / 1000:.1f} s"
    raise CognetiError(f"no solution passed the tests ({spent}); the last failure: {last}")


def _ask(attempt: Attempt, endpoint: Endpoint, prompt: str) -> str:
    try:
        return endpoint.complete(prompt)
    except ModelError as error:
        _error_record(attempt, str(error))
        raise


def _error_record(attempt: Attempt, error: str) -> None:
    trace_record(attempt, Outcome.ERROR, tools=_TOOLS, error=error)
    attempt_error_record(attempt=attempt, cause="model_error", error=error)


def _prompt(*, task: str, tests: str, related: Sequence[Skill], avoid: Sequence[Failure]) -> str:
    shown_tests = _fenced(source.without_secrets(tests), _TESTS_LENGTH)
    parts = [_REQUEST, f"# Task\n{task}", f"# Tests that it must pass\n{shown_tests}"]
    parts += (
        f"# A proven solution to a related task\n{_fenced(skill.task)}\n{_fenced(skill.solution)}"
        for skill in related
    )
    parts += (
        f"# Avoid: this attempt failed ({failure.cause})\n"
        f"{_fenced(failure.solution)}\n{_fenced(failure.error)}"
        for failure in avoid
    )
    return "\n\n".join(parts)


def _fenced(text: str, length: int = _FRAGMENT_LENGTH) -> str:
    """Puts stored text inside a fence that it cannot close."""
    text = text[:length]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
