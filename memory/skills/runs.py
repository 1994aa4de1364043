"""Gets a solution's verdict from a stored run, or else from the sandbox queue."""

import threading
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Self

import msgspec
from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from memory.skills import presence, sandbox, source
from memory.skills.errors import UnavailableError
from memory.skills.matching import digest
from memory.skills.models import Run
from memory.skills.sandbox import Cause, Validator, Verdict
from monitor.cleaning.values import clean_text
from monitor.lib.background import Queue, task_on
from monitor.models import Project

WAIT_SECONDS = 90
MAX_WAITING = 100
# For what may be the machine's fault. Longer than any request waits for a run.
RETRY_AFTER = timedelta(minutes=2)
NO_WORKER = "No sandbox worker is running, so no code is run. `cogneti up` starts one."
_POLL_SECONDS = 0.015
_locating = threading.Lock()
# Or each waiting request would open broker connections of its own, and declare the queue again.
_publishing = threading.Lock()


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    digest: str
    remembered: bool = False


@dataclass(frozen=True)
class Runner:
    project: Project
    here: bool = False  # Start the sandbox from this process, not from a worker.

    @classmethod
    def for_command(cls, project: Project) -> Self:
        return cls(project, here=not presence.has_worker())

    def check(self, *, task: str, solution: str, tests: str) -> Result:
        entry = source.entry_point(task, solution, tests)
        key = digest(solution, tests, entry)
        for text, cause in ((tests, Cause.BROKEN_TESTS), (solution, Cause.SYNTAX_ERROR)):
            if error := source.syntax_error(text):
                return Result(Verdict(cause, clean_text(error)), key)
        runs = Run.objects.filter(project=self.project, digest=key)
        runs.filter(verdict__is_final=False, requested_at__lt=timezone.now() - RETRY_AFTER).delete()
        if verdict := runs.values_list("verdict", flat=True).first():
            return Result(msgspec.convert(verdict, Verdict), key, remembered=True)
        if not (self.here or presence.has_worker()):
            raise UnavailableError(NO_WORKER)
        job = (self._request(key), solution, tests, entry)
        if self.here:
            run_tests(*job)
        else:
            _enqueue(job)
        return Result(_await_verdict(runs), key)

    def require_sandbox(self) -> None:
        """Raises unless tests can be run right now."""
        number = time.time_ns()
        trial = self.check(task="", solution=f"n = {number}", tests=f"assert n == {number}")
        Run.objects.filter(project=self.project, digest=trial.digest).delete()

    def _request(self, key: str) -> int:
        recently = timezone.now() - timedelta(seconds=WAIT_SECONDS)
        waiting = Run.objects.filter(requested_at__gt=recently, verdict__isnull=True, refusal="")
        if waiting.count() >= MAX_WAITING:
            raise UnavailableError(f"{MAX_WAITING} runs already wait for the sandbox. Try again.")
        [run] = Run.objects.bulk_create(
            [Run(project=self.project, digest=key)],
            update_conflicts=True,
            unique_fields=["project", "digest"],
            update_fields=["refusal", "requested_at"],
        )
        return run.pk


@task_on(Queue.SANDBOX)
def run_tests(run_id: int, solution: str, tests: str, entry: str) -> None:
    """The source travels in the message, as it may hold secrets that no row should keep."""
    waiting = Run.objects.filter(pk=run_id, verdict__isnull=True)
    if not waiting.exists():
        return
    found = validator()
    try:
        if isinstance(found, str):
            raise UnavailableError(found)
        verdict = found.validate(solution, tests, entry)
    except (UnavailableError, OSError) as error:
        waiting.update(refusal=str(error))
    else:
        waiting.update(verdict=msgspec.to_builtins(verdict) | {"error": clean_text(verdict.error)})


def validator() -> Validator | str:
    """This machine's validator, or why it has none."""
    with _locating:
        found, at = _located()
        if isinstance(found, str) and timezone.now() - at > RETRY_AFTER:
            _located.cache_clear()
        return _located()[0]


@cache
def _located() -> tuple[Validator | str, datetime]:
    try:
        return sandbox.locate(settings.DATA_FOLDER), timezone.now()
    except UnavailableError as error:
        return str(error), timezone.now()


def _enqueue(job: tuple[int, str, str, str]) -> None:
    try:
        with _publishing:
            run_tests.apply_async(job, expires=WAIT_SECONDS)
    except OperationalError as error:
        raise UnavailableError("The task queue cannot be reached, so no code is run.") from error


def _await_verdict(runs: QuerySet[Run]) -> Verdict:
    began = time.monotonic()
    while (waited := time.monotonic() - began) < WAIT_SECONDS:
        verdict, refusal = runs.values_list("verdict", "refusal").first() or (None, "")
        if verdict:
            return msgspec.convert(verdict, Verdict)
        if refusal or (waited > 0.5 and not presence.has_worker()):
            raise UnavailableError(refusal or NO_WORKER)
        if not connection.in_atomic_block:
            connection.close()  # Back to the pool, where hooks need it.
        time.sleep(_POLL_SECONDS + min(waited / 20, 0.3))
    raise UnavailableError(f"The sandbox gave no verdict in {WAIT_SECONDS} s. Try again.")
