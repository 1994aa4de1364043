"""The scope and the text matching that the searches for all kinds of anchor share."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from memory.facts.checking.anchors import Anchor
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.snapshot import File, Snapshot
from memory.facts.code.formats import DOCS, IGNORED, format_of, is_second_hand


class Match(NamedTuple):
    """A place where an anchor's subject was found. A `doubt` says why it may be something else."""

    path: str
    line: int | None = None
    doubt: str = ""


Matches = Iterator[Match]


@dataclass
class Search:
    anchor: Anchor
    snapshot: Snapshot
    paths: list[str]  # The anchor's scope.
    deadline: Deadline

    @property
    def is_one_file(self) -> bool:
        return bool(self.anchor.scope) and len(self.paths) == 1

    def files(self, formats: Collection[str] | None = None) -> Iterator[File]:
        """The files in scope that can be evidence."""
        wanted = [
            path
            for path in self.paths
            if (found := format_of(path)) not in (DOCS, IGNORED)
            and (formats is None or found in formats)
        ]
        for file in self.snapshot.files(wanted, self.deadline):
            self.deadline.left()
            yield file

    def counts(self, path: str) -> bool:
        """Vendored code and samples count only for an anchor that points at them."""
        return (
            not is_second_hand(path) or self.is_one_file or is_second_hand(self.anchor.scope + "/")
        )

    def mentions(
        self, name: str, doubt: str, among: Callable[[File], bool], pattern: str = ""
    ) -> Matches:
        """Where `name` stands outside comments, in any case, as a word or as in `pattern`."""
        folded, expression = name.lower(), pattern or word(name)
        for file in self.files():
            code = file.outline.code
            if (
                among(file)
                and folded in code.lower()
                and (line := line_of(f"(?i){expression}", code))
            ):
                yield Match(file.path, line, doubt)


def word(name: str) -> str:
    return rf"(?<![\w$]){re.escape(name)}(?![\w$])"


def line_of(pattern: str, text: str) -> int | None:
    found = re.search(pattern, text)
    return text.count("\n", 0, found.start()) + 1 if found else None


def unparsed(file: File) -> bool:
    return not file.outline.parsed


UNPARSED = "The name stands in a file that no parser of Cogneti's fully reads."
