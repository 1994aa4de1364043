"""Imports CLAUDE.md, AGENTS.md and MEMORY.md."""

from collections.abc import Mapping

from memory.changelog import Author
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.code.formats import is_second_hand
from memory.facts.editing.writing import Draft, fact_store
from memory.facts.history.changes import RetractedError, changing
from memory.facts.repository import Repository
from memory.facts.transfer.markdown import NOTE_FILES, statements
from memory.facts.transfer.report import Line, Report
from monitor.accounts import audit
from monitor.lib.errors import CognetiError
from monitor.models import Project

MAX_STATEMENTS = 5000
MAX_FILE_LENGTH = 1_000_000


def notes_import(
    *, project: Project, files: Mapping[str, str | bytes] | None, author: Author
) -> Report:
    """With no `files`, it takes those on the project's branch."""
    files = _in_repository(project) if files is None else files
    found = [
        (f"{name}:{each.line}", each)
        for name, content in files.items()
        for each in statements(_text_of(name, content))
    ]
    if len(found) > MAX_STATEMENTS:
        raise CognetiError(f"The files hold more than the limit of {MAX_STATEMENTS:,} claims.")
    report, imported = Report(), []
    with changing(project):
        for origin, (_, text, section) in found:
            draft = Draft(text, section=section, origin=origin)
            try:
                fact, merged = fact_store(project=project, draft=draft, author=author)
            except RetractedError as error:
                fact, merged = project.facts.get(pk=error.receipt.id), True
            except CognetiError as error:
                report.skipped.append(Line(origin=origin, text="", why=str(error)))
                continue
            report.added, report.merged = report.added + (not merged), report.merged + merged
            imported.append((origin, fact))
        audit.record(author.actor, "imported facts from", ", ".join(files), project=project)
    return report.conclude(project, imported)


def _text_of(name: str, content: str | bytes) -> str:
    if len(content) > MAX_FILE_LENGTH:
        raise CognetiError(f"{name[:200]} is larger than the limit of 1 MB.")
    try:
        return content if isinstance(content, str) else content.decode()
    except UnicodeError as error:
        raise CognetiError(f"{name[:200]} is not UTF-8 text.") from error


def _in_repository(project: Project) -> dict[str, bytes]:
    repository, deadline = Repository(project), Deadline(30)
    try:
        entries = repository.snapshot(repository.head(deadline), deadline).entries
        blobs = {
            path: entry.blob
            for path, entry in entries.items()
            if path.rpartition("/")[2].lower() in NOTE_FILES
            and entry.blob
            and not is_second_hand(path.removeprefix("docs/"))
        }
        contents = repository.git.blobs(blobs.values(), deadline)
    except OutOfTimeError as error:
        raise CognetiError("The repository did not answer in time.") from error
    if not blobs:
        raise CognetiError("The project's branch has no CLAUDE.md, AGENTS.md or MEMORY.md.")
    return {path: contents.get(blob, b"") for path, blob in blobs.items()}
