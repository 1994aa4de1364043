"""Builds a fact's claim: its anchors, and whether they cover all that its text says."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from memory.facts.checking.anchors import Anchor, AnchorKind, Sense
from memory.facts.checking.declarations import DECLARED
from memory.facts.checking.libraries import spellings
from memory.facts.checking.snapshot import is_glob
from memory.facts.checking.verdicts import Claim
from memory.facts.prose.clauses import Clause
from memory.facts.prose.extraction import extract, readings
from memory.facts.prose.lexicon import LINKING, Role, role_of
from memory.facts.prose.tokens import sentences
from memory.text import fold

NO_ANCHORS = "It names nothing that the code could show."
SAYS_MORE = "The text says more than its anchors can show."
OF_THE_PAST = "It tells of the past, which today's code does not show."
_NEAR = 4
_NAMED = (AnchorKind.IMPORT, AnchorKind.PACKAGE, AnchorKind.ENV, AnchorKind.SYMBOL)
_BARE_WORD = re.compile(r"""`[^`\n]*`|(?<![\w./@$:"'-])[A-Za-z][\w-]*(?![\w/(:"'-]|\.\w)""")
_PIECE = re.compile(r"\w+|[<>!%*+-]")
_KEYWORDS = {"class", "const", "def", "export", "let", "static", "var"}


def claim_of(text: str, given: list[Anchor]) -> Claim:
    """With no anchors given, they are taken from the text."""
    found = extract(text)
    if not given or set(given) == set(found.anchors):
        doubt = NO_ANCHORS if not found.anchors else "" if found.complete else SAYS_MORE
        return Claim(found.anchors, doubt=doubt)
    anchors = [_with_sense(anchor, text) for anchor in given]
    guards: list[Anchor] = []
    clauses = list(readings(_with_names_marked(text, anchors)))
    for clause, reading in clauses:
        literal = next((each for each in anchors if _spells_out(clause, each)), None)
        if literal and not any(each.sense in DECLARED for each in reading.anchors):
            guards.append(replace(literal, guessed=True))  # As whole words, this time.
        elif reading.complete:
            guards += (each for each in reading.anchors if not _is_implied(each, anchors))
        else:
            return Claim(anchors, doubt=SAYS_MORE)
    return Claim(anchors, list(dict.fromkeys(guards)), "" if clauses else SAYS_MORE)


def of_the_past(claim: Claim) -> Claim:
    """Today's code neither verifies nor refutes it."""
    weak = [replace(each, weak=True, sense=Sense.PLAIN) for each in claim.anchors]
    return Claim(weak, doubt=claim.doubt or OF_THE_PAST)


def _with_names_marked(text: str, anchors: list[Anchor]) -> str:
    """The anchors tell which plain words are names: "Orders call charge"."""
    names = {
        fold(name) for each in anchors if each.kind in _NAMED for name in spellings(each.value)
    }
    files = {
        fold(path.stem): each.scope
        for each in anchors
        if (path := PurePosixPath(each.scope)).suffix
        and not is_glob(each.scope)
        and path.name not in text
    }

    def marked(found: re.Match[str]) -> str:
        word = found[0]
        if role_of(word) != Role.OTHER:
            return word
        return f"`{word}`" if fold(word) in names else files.get(fold(word), word)

    return _BARE_WORD.sub(marked, text)


def _spells_out(clause: Clause, anchor: Anchor) -> bool:
    """Whether the clause is a text anchor put into words: "retries is 3" for `retries: 3`."""
    if anchor.kind != AnchorKind.TEXT or anchor.absent or clause.hedged or clause.overreaches:
        return False
    said: list[str] = []
    for token in clause.tokens:
        is_place = token.role == Role.PATH and _is_at(token.text, anchor.scope)
        is_label = token.text == "key" and anchor.value.endswith(":")
        is_call = token.text in ("call", "calls") and anchor.value.endswith("(")
        if token.text in anchor.value.split() or not (
            token.role in LINKING or is_place or is_label or is_call
        ):
            said += _PIECE.findall(token.text)
    written = [each for each in _PIECE.findall(anchor.value) if each not in _KEYWORDS]
    # That a word stands somewhere does not show what it is.
    is_telling = len(written) > 1 or anchor.value.endswith((":", "("))
    return is_telling and [each for each in said if each not in _KEYWORDS] == written


def _is_implied(found: Anchor, given: list[Anchor]) -> bool:
    """Whether the writer has said the same more exactly."""
    return any(
        (each.kind, each.absent) == (found.kind, found.absent)
        and each.kind != AnchorKind.TEXT
        and (found.value == each.value or found.value in spellings(each.value))
        and found.sense in (Sense.PLAIN, each.sense)
        and (_is_at(found.scope, each.scope) if found.scope else not (each.absent and each.scope))
        for each in given
    )


def _is_at(path: str, scope: str) -> bool:
    return f"/{scope}".endswith(f"/{path}")


def _with_sense(anchor: Anchor, text: str) -> Anchor:
    """A symbol anchor means a definition, unless the text says that the symbol is used there."""
    if anchor.kind != AnchorKind.SYMBOL or anchor.guessed:
        return anchor
    name = anchor.value.removesuffix("()")
    for sentence in sentences(text):
        roles = [token.role for token in sentence]
        for at, token in enumerate(sentence):
            if token.text.removesuffix("()") != name or Role.DEFINE in roles:
                continue
            passive = roles[at + 1 : at + 2] == [Role.BE] and Role.USE in roles[at + 2 : at + _NEAR]
            before = roles[max(at - _NEAR, 0) : at]
            if passive or Role.USE in before or (Role.IMPORT in before and anchor.scope):
                return replace(anchor, sense=Sense.USED)
    return anchor
