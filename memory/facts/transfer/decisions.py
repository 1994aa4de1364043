"""Decision records out of commit messages."""

import re
from contextlib import suppress

from memory.changelog import Author
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.editing.writing import Draft, fact_store
from memory.facts.history.changes import changing
from memory.facts.repository import Repository
from monitor.lib.errors import CognetiError
from monitor.models import Project

_DESIGN = re.compile(
    r"(?i)^\w+(?:\(.*\))?!:|\b(?:refactor|arch(?:itect\w*)?\b|adr\b|decid|decision|redesign|"
    r"migrat|replace|switch|adopt|split|introduce|deprecat|rewrite)"
)


def decisions_collect(*, project: Project, commits: int, author: Author) -> int:
    repository, deadline, added = Repository(project), Deadline(30), 0
    try:
        messages = repository.git.messages(repository.head(deadline), commits, deadline)
    except OutOfTimeError as error:
        raise CognetiError("The repository did not answer in time.") from error
    with changing(project):
        for commit, subject, body in reversed(messages):
            if _DESIGN.search(subject):
                details = {"commit_hash": commit[:12], "context": body.strip()}
                draft = Draft(
                    subject, section="adrs", details=details, origin=f"commit {commit[:12]}"
                )
                with suppress(CognetiError):  # Such as one that has been retracted.
                    added += not fact_store(project=project, draft=draft, author=author).merged
    return added
