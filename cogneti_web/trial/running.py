"""Runs tasks in turn until there are forks enough, and keeps each run as it ends."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue
from threading import Thread

from cogneti_web.trial import forking
from cogneti_web.trial.agent import Agent, command_in
from cogneti_web.trial.journal import Journal, Run
from cogneti_web.trial.tasks import Task
from memory.skills.sandbox.shell import Shell
from memory.skills.solving.endpoint import Answer, Endpoint, ModelError
from monitor.engine.text import quote
from monitor.lib.errors import CognetiError

_MUTE_RUNS = 3
_ROUNDS_WITHOUT_FORK = 2


class LimitError(CognetiError):
    """The trial has ended early. What it has is kept."""


@dataclass(frozen=True)
class Limits:
    forks: int
    turns: int  # Before a firing.
    output: int  # The characters of a command's output that the model sees.
    minutes: float
    tokens: int
    jobs: int


@dataclass
class Trial:
    endpoint: Endpoint
    shell: Shell
    tasks: list[Task]
    wordings: Mapping[str, str]
    limits: Limits
    tokens: int = 0
    has_commands: bool = False

    def run(self, journal: Journal, tell: Callable[[Run], None]) -> None:
        """Its threads end with the process, so that stopping never waits for the model."""
        deadline, earlier = time.monotonic() + 60 * self.limits.minutes, len(journal.runs)
        done = {run.number for run in journal.runs}
        numbers = (number for number in count() if number not in done)
        results: SimpleQueue[Run | Exception] = SimpleQueue()
        running = 0
        while (wanted := self.limits.forks - len(journal.forks)) > 0:
            for _ in range(min(self.limits.jobs, wanted) - running):
                Thread(target=self._work, args=(next(numbers), results), daemon=True).start()
                running += 1
            try:
                result = results.get(timeout=max(0, deadline - time.monotonic()))
            except Empty:
                raise LimitError(
                    f"the limit of {self.limits.minutes:g} minutes is reached"
                ) from None
            if isinstance(result, Exception):
                raise result
            running -= 1
            self._require_commands([*journal.runs[earlier:], result])
            journal.add(result)
            tell(result)
            self._require_firings(journal.runs[earlier:])
        journal.finish()

    def _work(self, number: int, results: "SimpleQueue[Run | Exception]") -> None:
        try:
            task = self.tasks[number % len(self.tasks)]
            agent = Agent(task, self._ask, self.shell, self.limits.output)
            pattern = forking.run_to_firing(agent, self.limits.turns)
            fork = forking.fork(agent, pattern, self.wordings) if pattern else None
            results.put(Run(number, agent.task.name, agent.has_solved, agent.turns, fork))
        except Exception as error:
            results.put(error)

    def _ask(self, messages: list[dict[str, str]]) -> Answer:
        if self.tokens >= self.limits.tokens:
            raise LimitError(f"the limit of {self.limits.tokens:,} tokens is reached")
        answer = self.endpoint.chat(messages)
        self.tokens += answer.tokens
        self.has_commands |= bool(command_in(answer.text))
        return answer

    def _require_commands(self, runs: list[Run]) -> None:
        if len(runs) >= _MUTE_RUNS and not self.has_commands:
            said = quote(runs[-1].turns[-1].reply, 200)
            raise ModelError(f"the model gives no command in a ```bash block. It said {said}")

    def _require_firings(self, runs: list[Run]) -> None:
        patience = max(10, _ROUNDS_WITHOUT_FORK * len(self.tasks))
        if len(runs) >= patience and not any(run.fork for run in runs[-patience:]):
            raise LimitError(f"no detector fired in {patience} runs, so give it harder tasks")
