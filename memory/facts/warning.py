"""Tells a new session which lines of the instructions that its host has loaded are stale."""

from collections.abc import Callable, Iterator
from functools import cache

from memory.facts.audit.judging import Gone
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.loaded import files_loaded
from memory.facts.models import StaleLine
from memory.facts.repository import Repository
from memory.facts.stale import gone_from
from monitor import outbox
from monitor.engine.text import framed, quote
from monitor.models import Session, Source

_TOPIC = "stale"
_MOST_NAMES = 8
_GIT_SECONDS = 0.5


def stale_lines_send(session: Session) -> None:
    lines = StaleLine.objects.filter(file__in=files_loaded(session)).select_related("file")
    lines = lines.defer("file__text", "file__line_marks").order_by("file__path", "number")
    if not lines or session.injections.filter(source=Source.FACT, topic=_TOPIC).exists():
        return
    has_commit = _ancestry(session)
    firsts: dict[str, tuple[Gone, StaleLine]] = {}
    for line in lines:
        for gone in gone_from(line):
            is_in_gone_folder = any(gone.path.startswith(f"{path}/") for path in firsts)
            if not is_in_gone_folder and has_commit(gone.commit):
                firsts.setdefault(gone.path or gone.name, (gone, line))
    if firsts:
        text = framed("\n".join(_wording([*firsts.values()])))
        outbox.injection_create(session=session, source=Source.FACT, text=text, topic=_TOPIC)


def _ancestry(session: Session) -> Callable[[str], bool]:
    """On a branch from before a removal, the line is still true."""
    repository, deadline = Repository(session.project), Deadline(_GIT_SECONDS)
    own = repository.viewpoint(deadline, session.commit, session.branch)

    @cache
    def has_commit(commit: str) -> bool:
        if not commit or own.commit == own.head:
            return True
        try:
            return bool(own.commit) and repository.git.is_ancestor(commit, own.commit, deadline)
        except OutOfTimeError:
            return False

    return has_commit


def _wording(stale: list[tuple[Gone, StaleLine]]) -> Iterator[str]:
    yield "Your instructions name things that the project's branch does not have:"
    # A wrong path or task fails a call, where a wrong symbol only misleads.
    stale = sorted(stale, key=lambda each: each[0].thing not in ("path", "task"))
    for gone, line in stale[:_MOST_NAMES]:
        likely = f", likely now {quote(gone.successor)}" if gone.successor else ""
        # Another folder may still have a file of a bare name.
        name = gone.name if "/" in gone.name else gone.path or gone.name
        yield f"- {quote(str(line))}: the {gone.thing} {quote(name)}{likely}"
    if rest := stale[_MOST_NAMES:]:
        yield f"`cogneti audit` lists {len(rest)} more."
