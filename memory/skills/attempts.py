"""What a caller asks about, checked and cleaned once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic
from typing import Any, Self

from memory.skills import matching
from memory.skills.models import Outcome, Trace
from monitor import live
from monitor.cleaning.redaction import redact
from monitor.cleaning.values import clean_text, storable
from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError
from monitor.models import Project, Session

TOPIC = "skills"
TASK_LENGTH = 20_000
SOURCE_LENGTH = 200_000
MAX_STEPS = 50


@dataclass
class Attempt:
    project: Project
    task: str  # As given, so that tasks which differ only in what looks like a secret differ.
    tests: str = ""
    author: str = ""
    session: Session | None = None
    model: str = ""
    began: float = field(default_factory=monotonic)

    @classmethod
    def of(
        cls,
        project: Project,
        *,
        task: str,
        tests: str | None = None,
        author: object = "",
        session: str | None = None,
        model: str = "",
    ) -> Self:
        if not (task := checked("task", task, TASK_LENGTH)):
            raise CognetiError("`task` is empty")
        found = session_named(project, session)
        model = one_line(clean_text(model), 200) or (found.model if found else "")
        return cls(project, task, checked("tests", tests or ""), str(author), found, model)

    @cached_property
    def task_digest(self) -> str:
        return matching.task_digest(self.task)

    @cached_property
    def key(self) -> str:
        return matching.digest(self.task_digest, self.tests)

    @cached_property
    def stored_task(self) -> str:
        return redact(self.task)

    @cached_property
    def terms(self) -> bytes:
        return matching.terms(self.stored_task)

    @property
    def provenance(self) -> dict[str, Any]:
        return {
            "project": self.project,
            "task": self.stored_task,
            "task_digest": self.task_digest,
            "model": self.model,
            "author": self.author,
            "session": self.session,
        }

    @property
    def elapsed_ms(self) -> float:
        return (monotonic() - self.began) * 1000


def checked(name: str, text: str, limit: int = SOURCE_LENGTH) -> str:
    """Checks the length, and normalises the text so that an editor's habits do not change it."""
    if len(text) > limit:
        raise CognetiError(f"`{name}` is longer than the limit of {limit:,} characters")
    text = storable(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.rstrip()


def session_named(project: Project, key: str | None) -> Session | None:
    """None for a session that has sent no event yet, which is not an error."""
    if not key:
        return None
    return project.sessions.filter(key=storable(key)).only("model", "project").first()


def steps(texts: Sequence[str]) -> list[str]:
    if len(texts) > MAX_STEPS:
        raise CognetiError(f"`path` and `tools` hold at most {MAX_STEPS} items")
    return [one_line(clean_text(text), 300) for text in texts]


def trace_record(
    attempt: Attempt,
    outcome: Outcome,
    *,
    tools: Sequence[str],
    skill_id: int | None = None,
    cause: str = "",
    error: str = "",
) -> None:
    Trace.objects.create(
        **attempt.provenance,
        skill_id=skill_id,
        outcome=outcome,
        cause=cause,
        error=error,
        tools=list(tools),
        duration_ms=attempt.elapsed_ms,
    )
    live.changed(attempt.project.pk, TOPIC)
