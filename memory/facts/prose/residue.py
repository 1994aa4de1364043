"""Classifies the words of a clause that no anchor checks, such as what a library is used for."""

from enum import Enum, auto

from memory.facts.prose.clauses import Clause
from memory.facts.prose.lexicon import VERBS, Role
from memory.facts.prose.wording import topics
from memory.text import parts, stem

_MAX_DETAIL_WORDS = 3


class Residue(Enum):
    NONE = auto()
    DETAIL = auto()  # A few words on what a library serves: "we use Celery for background jobs".
    CLAIM = auto()  # Something that no anchor can show: "it is thread-safe".


def tells_purpose(clause: Clause) -> bool:
    """Whether it says what a library serves, or whom, beyond what the clause's path says."""
    paths = topics(" ".join(token.text for token in clause.tokens if token.role == Role.PATH))
    others = (token.text for token in clause.tokens if token.role == Role.OTHER)
    return not topics(" ".join(others)) <= paths


def residue_of(clause: Clause, explained: set[int]) -> Residue:
    tokens, roles = clause.tokens, clause.roles
    named = " ".join(token.text for token in tokens if token.role in (Role.NAME, Role.PATH))
    echoes = {stem(part) for part in parts(named)}
    verb = next((at for at, role in enumerate(roles) if role in VERBS), len(roles))
    last_named = max(clause.places(Role.NAME) + clause.places(Role.PATH), default=0)

    def is_echo(at: int) -> bool:
        """ "Billing lives in billing.py" says nothing that the path does not."""
        said = {stem(part) for part in parts(tokens[at].text)}
        return at < last_named and not clause.negative and said <= echoes

    left = [
        at
        for at, role in enumerate(roles)
        if role in (Role.OTHER, Role.VALUE, Role.SWEEPING)
        and at not in explained
        and not is_echo(at)
    ]
    if not left:
        return Residue.NONE
    if len(left) > _MAX_DETAIL_WORDS or any(roles[at] != Role.OTHER for at in left):
        return Residue.CLAIM
    purpose = next(iter(clause.places(Role.PURPOSE)), len(roles))
    if any(at > purpose for at in clause.places(Role.NAME)) or not clause.has(
        Role.USE, Role.IMPORT
    ):
        return Residue.CLAIM
    # Who uses a library matters, unless the clause also says where.
    subject = verb if clause.has(Role.PATH) and clause.has(Role.INSIDE) else 0
    return Residue.DETAIL if all(at > purpose or at < subject for at in left) else Residue.CLAIM
