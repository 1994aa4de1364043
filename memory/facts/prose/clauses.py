"""Cuts sentences into clauses, each of which claims one relation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from memory.facts.checking.libraries import is_library
from memory.facts.prose.lexicon import UNCHECKED, VERBS, Role
from memory.facts.prose.tokens import Token, sentences

CUES = {Role.FUNCTION, Role.TYPE, Role.SYMBOL, Role.ENV, Role.PACKAGE}
JOINTS = {Role.AND, Role.COMMA}
_PLACES = {"module", "folder", "directory", "service", "app"}
_MAX_SENTENCE = 120  # Tokens. A longer one is not read, and so it verifies nothing.
_WORD = re.compile(r"[A-Za-z.@][\w./@-]*", re.ASCII)


@dataclass
class Clause:
    tokens: list[Token]
    hedged: bool

    @cached_property
    def roles(self) -> list[Role]:
        return [token.role for token in self.tokens]

    @property
    def negative(self) -> bool:
        return self.has(Role.NOT, Role.GONE, Role.INSTEAD)

    @property
    def overreaches(self) -> bool:
        """Whether a word that is understood says more than an anchor would check."""
        said = {token.text.lower() for token in self.tokens if not token.quoted}
        sets_unknown = bool(said & {"set", "sets"}) and not self.has(Role.VALUE)
        return sets_unknown or not UNCHECKED.isdisjoint(said)

    def has(self, *roles: Role) -> bool:
        return any(role in self.roles for role in roles)

    def places(self, role: Role) -> list[int]:
        return [at for at, each in enumerate(self.roles) if each == role]


def clauses(text: str) -> Iterator[Clause]:
    for sentence in sentences(text):
        if len(sentence) > _MAX_SENTENCE:
            yield Clause([Token("", Role.OTHER)], hedged=True)
            continue
        tokens = _with_names(sentence)
        hedged = _is_hedged(tokens)
        earlier: list[Token] = []
        for part in _split(tokens):
            earlier = _completed(part, earlier)
            yield Clause(earlier, hedged)


def _is_hedged(tokens: list[Token]) -> bool:
    roles = [token.role for token in tokens]
    opening = [token.text.lower() for token in tokens[:2]]
    forbids = opening == ["do", "not"] or opening[0] in ("never", "не")
    # A negation that is denied, or said twice of one thing, is more than these rules can follow.
    tangled = Role.GONE in roles and Role.NOT in roles
    return (
        Role.HEDGE in roles or forbids or tangled or (Role.PAST in roles and Role.GONE not in roles)
    )


def _with_names(tokens: list[Token]) -> list[Token]:
    """Marks the plain words that their neighbours show to be names: `imports time`."""
    tokens = list(tokens)
    foreign = any(re.search(r"[^\W\x00-\u024f]", token.text) for token in tokens)
    importing = any(token.role == Role.IMPORT for token in tokens)
    for at, token in enumerate(tokens):
        if not _WORD.fullmatch(token.text) or token.role == Role.PATH:
            continue
        before = next((t for t in reversed(tokens[:at]) if t.role != Role.FILL), None)
        after = tokens[at + 1] if at + 1 < len(tokens) else None
        if after and after.text in _PLACES and token.role in (Role.OTHER, Role.NAME):
            is_object = before and before.role in (Role.IMPORT, Role.USE, Role.DEPEND)
            is_object = is_object or (
                importing and Role.BE in (t.role for t in tokens[at : at + 3])
            )
            tokens[at] = token._replace(
                role=Role.NAME if is_object else Role.PATH, marked="" if is_object else "place"
            )
        elif token.role == Role.NAME:
            if "/" in token.text and before and before.role == Role.INSIDE:
                tokens[at] = token._replace(role=Role.PATH, marked="place")
        elif (foreign and token.role != Role.IMPORT) or _is_named(tokens, at):
            tokens[at] = token._replace(role=Role.NAME)
    return tokens


def _is_named(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    earlier = [t.role for t in tokens[:at] if t.role not in (Role.FILL, Role.MEANS)]
    later = [t.role for t in tokens[at + 1 :]]
    before, after = next(reversed(earlier), None), next(iter(later), None)
    stands_alone = after not in (Role.OTHER, Role.NAME, Role.VALUE, Role.PATH)
    if token.role != Role.OTHER:
        # `imports os` and `imports path`: the lexicon's languages have short words of their own.
        last = at and tokens[at - 1].role == Role.IMPORT and after in (None, *JOINTS)
        return (
            bool(last)
            and token.role not in (Role.NOT, Role.HEDGE)
            and token.text not in ("it", "itself", "directly", "anymore")
        )
    if before in JOINTS and earlier[-2:-1] == [Role.NAME]:
        return (
            stands_alone
            and (after not in VERBS or token.text[0].isupper())
            and not token.text.endswith(("ing", "ed", "ly"))
            and (is_library(token.text) or token.text[0].isupper() or Role.IMPORT in earlier)
        )
    if before in (Role.IMPORT, Role.DEPEND) or (before in CUES and before != Role.ENV):
        return stands_alone and not (
            before in CUES
            and token.text.islower()
            and Role.PATH not in earlier
            and after not in (*VERBS, Role.INSIDE)
        )
    if after == Role.PACKAGE or (after == Role.BE and {Role.IMPORT, Role.DEPEND} & set(later[:4])):
        return True
    if token.text.isupper() and Role.VALUE in later[:3]:
        return True
    if not at and after == Role.BE and {Role.FUNCTION, Role.TYPE} & set(later[1:3]):
        return True
    capital = token.text[0].isupper()
    if capital and after == Role.HAS and Role.FUNCTION in later:
        return True
    if after in CUES:
        return capital or (after == Role.FUNCTION and before != Role.OTHER)
    if before in (Role.USE, Role.INSTEAD, Role.NOT) and is_library(token.text):
        return stands_alone
    defined = after == Role.BE and Role.DEFINE in later[:3] and not at
    return capital and stands_alone and (at > 0 or (defined and tokens[at + 2].text == "defined"))


def _split(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for at, token in enumerate(tokens):
        following = [t.role for t in takewhile(lambda t: t.role not in JOINTS, tokens[at + 1 :])]
        complete = any(each.role in VERBS for each in parts[-1])
        new_claim = Role.NOT in following or (
            VERBS.intersection(following) and (Role.NAME in following or len(following) > 3)
        )
        if token.role == Role.BUT or (token.role in JOINTS and complete and new_claim):
            parts.append([])
        elif token.role == Role.INSTEAD:
            parts.append([token])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def _completed(part: list[Token], earlier: list[Token]) -> list[Token]:
    """`a.py imports x, not y`: the second clause takes the file and the verb from the first."""
    roles = {token.role for token in part}
    taken: set[Role] = set()
    if not roles & VERBS and Role.OTHER not in roles:
        taken = VERBS - {Role.GONE} | CUES | {Role.PATH, Role.NAME} - roles
    elif Role.PATH not in roles and (
        part[0].role in (*VERBS, Role.NOT) or part[0].text in ("it", "does", "also", "which")
    ):
        taken = {Role.PATH}
    return [token for token in earlier if token.role in taken] + part
