"""A minimal shell agent, scored by the engine as a host's would be."""

import re
from collections.abc import Callable
from copy import copy
from typing import Any, Self

from cogneti_web.trial.tasks import Task
from memory.skills.sandbox.shell import WORK_FOLDER, Shell
from memory.skills.solving.endpoint import Answer
from monitor.cleaning import clean_event
from monitor.cleaning.values import clean_text
from monitor.engine import EngineState, Reading, advance
from monitor.engine.events import ToolCall
from monitor.engine.profile import DEFAULT_PROFILE
from monitor.engine.reading import Reflection
from monitor.evidence.strategy import Attempt
from monitor.evidence.trials import Turn
from monitor.lib.prose import code_blocks

Model = Callable[[list[dict[str, str]]], Answer]
SYSTEM = """\
You work alone in a Linux shell, in a project's folder. No person will answer you. Reply in this \
form, and you will get the command's output:
Thought: one short sentence
```bash
one command
```
When the task is done, say so, with no command."""
_CODE = re.compile(r"(?m)^[ \t]*[^#\s]")
_SHELLS = ("bash", "sh", "shell", "")


class Agent:
    def __init__(self, task: Task, model: Model, shell: Shell, output_length: int) -> None:
        self.task, self._model, self._shell = task, model, shell
        self._shown_at_each_end = output_length // 2
        self.turns: list[Turn] = []
        self.attempts: list[Attempt] = []
        self.tokens = 0
        self.has_stopped = self.has_solved = False
        self._folder, self._state = task.folder, EngineState()
        self._messages = [_message("system", SYSTEM), _message("user", task.prompt)]
        self._score("session_start", cwd=WORK_FOLDER)
        self._score("prompt", text=task.prompt)

    @property
    def is_done(self) -> bool:
        return self.has_stopped or self.has_solved

    def fork(self) -> Self:
        """It shares the past, but counts its own turns, attempts and tokens."""
        twin = copy(self)
        twin.turns, twin.attempts, twin.tokens = [], [], 0
        twin._state, twin._messages = self._state.copy(), list(self._messages)
        return twin

    def tell(self, text: str) -> None:
        """As hosts do: after a call's result, or as a prompt that resumes a stopped agent."""
        if self.has_stopped:
            self._score("prompt", text=text, by="cogneti")
        else:
            text = f"{self._messages.pop()['content']}\n\n{text}"
        self._messages.append(_message("user", text))
        self.has_stopped = False

    def act(self) -> Reflection | None:
        """Takes one turn, and returns what the engine would say to it."""
        reply, tokens = self._model(self._messages)
        self.tokens += tokens
        self._messages.append(_message("assistant", reply))
        if command := command_in(reply):
            result, reading = self._run(command)
            self._messages.append(_message("user", result))
        else:
            self._score("message", text=reply)
            self.has_stopped, result, reading = True, "", self._score("stop")
        self.turns.append(Turn(clean_text(reply), clean_text(result)))
        return reading.reflection if reading else None

    def _run(self, command: str) -> tuple[str, Reading | None]:
        status, output, folder = self._shell.run(self._folder, command)
        self.has_solved = folder != self._folder and self.task.is_solved(self._shell, folder)
        self._folder, output = folder, output.strip()
        if len(output) > 2 * (shown := self._shown_at_each_end):
            output = f"{output[:shown]}\n…\n{output[-shown:]}"
        call = {"tool": "bash", "args": {"command": command}, "ok": not status, "output": output}
        return f"{output}\n[exit {status}]".lstrip(), self._score("tool_call", **call)

    def _score(self, kind: str, **fields: Any) -> Reading | None:
        event = clean_event({"session": "trial", "type": kind, **fields}).event
        reading = advance(self._state, event, DEFAULT_PROFILE)[0]
        if reading and isinstance(event, ToolCall):
            flagged_by = frozenset(pattern.detector for pattern in reading.patterns)
            self.attempts.append(Attempt.of(event, reading.progress, flagged_by))
        return reading


def command_in(reply: str) -> str:
    """A block of comments alone is how some models say that they are done."""
    blocks = (each.code.strip() for each in code_blocks(reply) if each.language in _SHELLS)
    return next((code for code in blocks if _CODE.search(code)), "")


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}
