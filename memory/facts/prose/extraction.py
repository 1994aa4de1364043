"""Turns each clause into anchors, and says whether they cover all that it claims."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from memory.facts.checking.anchors import MAX_ANCHORS, Anchor, AnchorKind, Sense, cleaned
from memory.facts.checking.declarations import DECLARED
from memory.facts.checking.libraries import is_library
from memory.facts.code.formats import MANIFESTS, SOURCES, format_of
from memory.facts.prose.clauses import JOINTS, Clause, clauses
from memory.facts.prose.lexicon import LINKING, VERBS, Role
from memory.facts.prose.residue import Residue, tells_purpose
from memory.facts.prose.structure import SHOUTED, Structure
from memory.facts.prose.tokens import Token, is_folder
from monitor.lib.errors import CognetiError

_SENSES: dict[Role | None, Sense] = {Role.FUNCTION: Sense.FUNCTION, Role.TYPE: Sense.TYPE}
_SYMBOL_SHAPED = re.compile(r"_|\(|^[a-z]+[A-Z]|::")
_UNTRACKED = re.compile(
    r"(?:^|/)(?:dist|build|target|out|gen|node_modules|tmp|logs?|data|\.\w+)(?:/|$)|local|secret|_pb2|path/to"
)


class Extraction(NamedTuple):
    anchors: list[Anchor]
    complete: bool  # Whether the text claims nothing beyond them.


def extract(text: str) -> Extraction:
    found = [reading for _, reading in readings(text)]
    anchors = list(dict.fromkeys(anchor for each in found for anchor in each.anchors))
    complete = all(each.complete for each in found) and len(anchors) <= MAX_ANCHORS
    return Extraction(anchors[:MAX_ANCHORS], complete)


def readings(text: str) -> Iterator[tuple[Clause, Extraction]]:
    for clause in clauses(text):
        if declared := _declaration(clause):
            yield clause, Extraction(declared, complete=True)
            continue
        extractor = _ClauseExtractor(clause)
        found, kept = list(extractor.anchors()), []
        for anchor in found:
            with suppress(CognetiError):
                kept.append(cleaned(anchor))
        yield clause, Extraction(kept, extractor.complete and 0 < len(kept) == len(found))


def _declaration(clause: Clause) -> list[Anchor]:
    """The anchors of "the Makefile has a test target", or of a script, a service or a job."""
    tokens = clause.tokens
    for at, label in enumerate(tokens):
        if label.text not in DECLARED or clause.hedged or not at:
            continue
        is_last = at + 1 == len(tokens) or tokens[at + 1].role in LINKING
        name = tokens[at - 1 if is_last else at + 1]
        rest = [each for each in tokens if each not in (label, name) and each.role not in LINKING]
        if len(rest) == 1 and rest[0].text.lower().endswith(DECLARED[label.text].files):
            file = Anchor(AnchorKind.FILE, rest[0].text, guessed=True, weak=not _is_firm(rest[0]))
            # Weak, as the file may include another that declares it.
            named = Anchor(AnchorKind.TEXT, f"{name.text}:", file.value, guessed=True, weak=True)
            with suppress(CognetiError):
                return [cleaned(replace(named, sense=Sense(label.text))), cleaned(file)]
    return []


class _ClauseExtractor(Structure):
    def __init__(self, clause: Clause) -> None:
        super().__init__(clause)
        self.complete = not (self.unsure or clause.overreaches or self.residue == Residue.CLAIM)

    def anchors(self) -> Iterator[Anchor]:
        named = [self._named(at, path) for at in self.names for path in self._scopes()]
        yield from named
        for at in self.paths:
            if not any(each.scope == self.tokens[at].text and not each.weak for each in named):
                yield self._file(self.tokens[at], only=not named)

    def _scopes(self) -> list[int | None]:
        return list(self.paths) if self.paths and not self.tangled else [None]

    def _file(self, path: Token, only: bool) -> Anchor:
        about_existence = only and not self.clause.has(
            Role.USE, Role.IMPORT, Role.DEPEND, Role.READ
        )
        about_existence &= len(self.paths) == 1 or not self.clause.has(Role.INSIDE, Role.HAS)
        self.complete &= not only or (
            about_existence and self.residue == Residue.NONE and path.marked != "place"
        )
        self.complete &= not only or not self.clause.has(Role.FUNCTION, Role.TYPE, Role.SYMBOL)
        absent = self.absent and about_existence
        understood = any(
            role not in (Role.OTHER, Role.PATH, Role.NAME, Role.FILL, Role.INSIDE, *JOINTS)
            for role in self.clause.roles
        )
        understood |= self.tokens[0].text.lower() in ("run", "see", "the", "edit")
        firm = _is_firm(path) and not self.clause.hedged and not self.clause.negative
        firm = (firm and (understood or bool(path.marked))) or (
            absent and not self.unsure and path.marked != "place"
        )
        return Anchor(AnchorKind.FILE, path.text, absent=absent, guessed=True, weak=not firm)

    def _named(self, at: int, path_at: int | None) -> Anchor:
        token, path = self.tokens[at], None if path_at is None else self.tokens[path_at]
        anchor = self._kind(at, path)
        if at in self.members:
            anchor = replace(anchor, value=f"{self.tokens[self.members[at]].text}.{anchor.value}")
        firm = not anchor.weak and not self.unsure and (not path or path.marked != "place")
        if path_at is not None and self.residue != Residue.NONE:
            between = self.clause.roles[min(at, path_at) + 1 : max(at, path_at)]
            firm &= not {Role.OTHER, Role.PURPOSE, Role.COMMA} & set(between)
            firm &= Role.INSIDE in between or bool(VERBS.intersection(between))
        if path and not _is_firm(path) and format_of(path.text) not in MANIFESTS:
            firm = False
        if self.residue == Residue.DETAIL:
            self.complete &= anchor.kind in (AnchorKind.IMPORT, AnchorKind.PACKAGE)
            self.complete &= not tells_purpose(self.clause)
        # That nothing is named Postgres does not show that Postgres is not used.
        self.complete &= firm or not self.absent
        scope = path.text if path else ""
        return replace(
            anchor,
            scope=scope,
            absent=self.absent,
            guessed=True,
            weak=not (firm or (token.marked and not self.unsure and not path)),
        )

    def _kind(self, at: int, path: Token | None) -> Anchor:
        """What the name is. It is weak unless the repository would have to show it."""
        token, has = self.tokens[at], self.clause.has
        name, cue, plain = token.text, self._cue(at), self.residue == Residue.NONE
        if token.marked:
            return Anchor(AnchorKind(token.marked), name)
        shouted = SHOUTED.fullmatch(name) and ("_" in name or has(Role.ENV))
        if name.startswith("$") or (
            shouted
            and (
                has(Role.ENV)
                or (has(Role.READ) and at not in self.values and not has(Role.DEFINE) and not cue)
            )
        ):
            self.complete &= has(Role.READ, Role.USE) or self.absent or bool(path)
            sure = (has(Role.ENV) or name.startswith("$")) and has(Role.READ, Role.USE)
            return Anchor(AnchorKind.ENV, name.lstrip("$"), weak=not sure)
        if at in self.values:
            self.complete &= not self.absent
            assignment = f"{name} = {self.tokens[self.values[at]].text}"
            sense = Sense.VALUE if plain and self.complete else Sense.PLAIN
            return Anchor(AnchorKind.TEXT, assignment, weak=True, sense=sense)
        in_manifest = path and format_of(path.text) in MANIFESTS - {"setup.py"}
        if has(Role.IMPORT) and self._verb(at) == Role.IMPORT:
            return Anchor(AnchorKind.IMPORT, name.removesuffix("()"), weak=not plain and not path)
        library = is_library(name) or cue == Role.PACKAGE
        symbol = cue in (Role.FUNCTION, Role.TYPE, Role.SYMBOL) or at in self.members
        defined = self._verb(at) == Role.DEFINE and not library
        if in_manifest or not (
            symbol
            or defined
            or (_SYMBOL_SHAPED.search(name) and not library and not has(Role.DEPEND))
            or (path and not library and not name.islower())
        ):
            return self._library(
                at, path if not in_manifest else None, sure=library or bool(in_manifest and plain)
            )
        return self._symbol(at, path, cue, shaped=symbol or "(" in name)

    def _library(self, at: int, path: Token | None, sure: bool) -> Anchor:
        name, verb = self.tokens[at].text, self._verb(at)
        used = verb in (Role.USE, Role.DEPEND) or (
            verb == Role.BE and Role.MEANS in self.clause.roles[at - 1 : at]
        )
        # In "Hugo uses this library", Hugo is the user and not the used.
        later = [token.text for token in self.tokens[at:]]
        if {"use", "uses", "depends", "depend", "relies", "rely"}.intersection(later):
            used, self.complete = False, False
        listed = bool(self.paths) and not path
        self.complete &= verb in (Role.USE, Role.DEPEND) or listed
        if path:
            return Anchor(AnchorKind.IMPORT, name, sense=Sense.USED, weak=not (sure and used))
        sure |= verb == Role.DEPEND and self.residue == Residue.NONE and name.islower()
        return Anchor(AnchorKind.PACKAGE, name, weak=not (sure and (used or listed)))

    def _symbol(self, at: int, path: Token | None, cue: Role | None, shaped: bool) -> Anchor:
        """`shaped` says that the text leaves no doubt that the name is a symbol."""
        token, verb, plain = self.tokens[at], self._verb(at), self.residue == Residue.NONE
        name = token.text.partition("(")[0]
        self.complete &= token.text in (name, f"{name}()")  # Its arguments are not checked.
        coded = token.quoted or bool(_SYMBOL_SHAPED.search(name))
        located = bool(path) or plain
        if verb == Role.DEFINE or (plain and verb in (Role.BE, Role.HAS, Role.GONE, None)):
            says_defined = any("defin" in each.text for each in self.tokens)
            placed = bool(path) and verb == Role.DEFINE and (says_defined or (coded and plain))
            sense = _SENSES.get(cue, Sense.PLAIN)
            self.complete &= cue not in (Role.ENV, Role.PACKAGE)
            return Anchor(
                AnchorKind.SYMBOL, name, sense=sense, weak=not (placed or (shaped and located))
            )
        self.complete &= verb == Role.USE and bool(path)
        sure = verb and located and (shaped or (path and coded))
        return Anchor(AnchorKind.SYMBOL, name, sense=Sense.USED, weak=not sure)


def _is_firm(path: Token) -> bool:
    """Whether a file of this name would be in git, and not built, ignored or made at run time."""
    if path.marked:
        return path.marked == "file"
    if _UNTRACKED.search(path.text) and not path.text.startswith(".github/"):
        return False
    in_folder = "/" in path.text.rstrip("/")
    configuration = path.text.endswith(
        (
            ".yml",
            ".yaml",
            ".toml",
            ".md",
            ".sh",
            ".sql",
            ".rb",
            ".kt",
            ".c",
            ".cpp",
            ".cs",
            ".php",
            ".html",
        )
    )
    folder = is_folder(path.text) and "." not in path.text
    return format_of(path.text) in SOURCES or (in_folder and (configuration or folder))
