"""The files of a repository on this machine as they are now, committed or not."""

from collections.abc import Iterator
from pathlib import Path

from memory.facts.checking.deadline import Deadline
from memory.facts.checking.git import Git
from memory.facts.checking.snapshot import Entry, Snapshot
from memory.facts.code.formats import format_of
from memory.facts.code.outline import Outline
from memory.facts.code.reading import MAX_READ_BYTES, outline_of

_ON_DISK = "on disk"


def uncommitted(git: Git, head: Snapshot, near: Path, deadline: Deadline) -> Snapshot:
    """Of the work tree that holds the folder `near`, or else of the repository's own."""
    trees = [tree for tree in git.worktrees(deadline) if near.is_relative_to(tree)]
    folder = max(trees, key=lambda tree: len(tree.parts), default=git.folder).resolve()
    if not (names := Git(folder).work_files(deadline)):
        return head  # A bare repository.
    committed_at = git.time_of(head.commit, deadline)
    entries = {}
    for name in names:
        path, known = folder / name, head.entries.get(name)
        if known and not known.blob:
            entries[name] = known
        elif path.is_file() and path.resolve() == path:  # No link is followed.
            stat = path.stat()
            # Asking git what has changed would run the repository's own filters.
            is_old = known and known.size == stat.st_size and stat.st_mtime < committed_at
            entries[name] = known if known and is_old else Entry(_ON_DISK, stat.st_size)

    def load(wanted: dict[str, Entry], deadline: Deadline) -> Iterator[tuple[str, Outline]]:
        for name, entry in wanted.items():
            deadline.left()
            if entry.blob != _ON_DISK:
                yield name, head.files([name], deadline)[0].outline
            else:
                content = (folder / name).read_bytes() if entry.size <= MAX_READ_BYTES else None
                yield name, outline_of(content, format_of(name))

    return Snapshot("", entries, load)
