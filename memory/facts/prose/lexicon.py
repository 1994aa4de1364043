"""The role that a word plays in a claim, in each language that lexicon.toml covers."""

import tomllib
from enum import StrEnum, auto
from functools import lru_cache
from importlib.resources import files

from memory.text import words


class Role(StrEnum):
    FILL = auto()
    INSIDE = auto()
    AND = auto()
    BUT = auto()
    NOT = auto()
    INSTEAD = auto()
    GONE = auto()
    PAST = auto()
    HEDGE = auto()  # A plan, a rule, a condition, the past, or somebody else's code.
    SWEEPING = auto()
    BE = auto()
    HAS = auto()
    DEFINE = auto()
    USE = auto()
    IMPORT = auto()
    DEPEND = auto()
    READ = auto()
    FUNCTION = auto()
    TYPE = auto()
    SYMBOL = auto()
    ENV = auto()
    PACKAGE = auto()
    PURPOSE = auto()
    MEANS = auto()
    # The rest come from a token's shape.
    PATH = auto()
    NAME = auto()
    VALUE = auto()
    COMMA = auto()
    OTHER = auto()


_LISTS = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))
ROLES = {word: Role(role) for role, listed in _LISTS.items() for word in listed.split()}
_PREFIXES = {word[:-1]: role for word, role in ROLES.items() if word.endswith("*")}

LINKING = {Role.FILL, Role.INSIDE, Role.BE, Role.HAS, Role.DEFINE}
VERBS = {Role.BE, Role.HAS, Role.DEFINE, Role.USE, Role.IMPORT, Role.DEPEND, Role.READ, Role.GONE}
# No anchor shows a file's language, what kind of type a name is, or whether it is exported.
UNCHECKED = frozenset(
    """root top-level standard stdlib python go rust java javascript typescript node npm third-party
    interface trait enum exception macro exports export exposes raises throws pins pinned
    required""".split()
)


@lru_cache(maxsize=10_000)
def role_of(word: str) -> Role:
    word = word.lower()
    starts = (word[:length] for length in range(len(word), 1, -1))
    return ROLES.get(word) or next(filter(None, map(_PREFIXES.get, starts)), Role.OTHER)


def is_negative(text: str) -> bool:
    spelled_out = text.replace("n't", " not").replace("n’t", " not")
    found = [*words(spelled_out), *(c for c in text if c > "\u3000")]
    return any(role_of(word) in (Role.NOT, Role.GONE) for word in found)
