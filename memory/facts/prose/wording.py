"""When two texts are the same fact, when one rewords another, and what a search matches."""

import re
import unicodedata
from hashlib import blake2b

from memory.facts.checking.libraries import is_library
from memory.facts.prose import lexicon
from memory.text import STOP_WORDS, fold, overlap, parts, stem, words

# Punctuation that changes the meaning: 1.5, -1, C++, C#, x < y, x != y.
_MEANINGFUL = re.compile(
    r"(?<=\d)\.(?=\d)|(?<!\S)-(?=\d)|(?<=\w)(?:\+\+|#)|!=|(?<=\s)[<>]=?(?=[\s\d])"
)
_NAME = re.compile(r"(?<=\s)[A-Z]\w+|\w+(?:[._/]\w+)+|\w*\d\w*|(?<=`)\w+(?=`)")
_NUMBER_WORDS = "one two three four five six seven eight nine ten twelve thirty sixty".split()
_REWORDING_OVERLAP = 0.5
_REWORDING_COVER = 0.75


def key_of(text: str) -> str:
    """The same for texts that differ only in case, spacing or punctuation."""
    folded = fold(text)
    kept = {at for found in _MEANINGFUL.finditer(folded) for at in range(*found.span())}
    essence = "".join(
        c for at, c in enumerate(folded) if at in kept or unicodedata.category(c)[0] in "LNM"
    )
    return blake2b((essence or folded).encode(), digest_size=16).hexdigest()


def topics(text: str) -> set[str]:
    """The stems that say what a text is about."""
    return {stem(word) for word in parts(text) if word not in STOP_WORDS}


def searchable(text: str) -> str:
    """What a search looks through: the text's words, their parts, and the stems of both."""
    found = words(text) + parts(text)
    return f" {' '.join(dict.fromkeys([*found, *map(stem, found)]))} "


def search_terms(query: str) -> list[str]:
    """What to look for inside `searchable` text: the starts of words, but numbers whole."""
    found = list(dict.fromkeys(words(query)))
    telling = [word for word in found if word not in STOP_WORDS] or found
    return [
        f" {word} " if word[-1].isdigit() else word if word >= "\u0e00" else f" {stem(word)}"
        for word in telling
    ]


def rewords(new: str, old: str) -> bool:
    """Whether `new` says what `old` did. Its denial, or another name or number, is a new fact."""
    first, second = topics(new), topics(old)
    shared = len(first & second)
    covers = shared > 1 and shared >= _REWORDING_COVER * len(second)
    if not covers and overlap(first, second) < _REWORDING_OVERLAP:
        return False
    if lexicon.is_negative(new) != lexicon.is_negative(old):
        return False
    return not (_particulars(new) - set(words(old)) and _particulars(old) - set(words(new)))


def _particulars(text: str) -> set[str]:
    named = words(" ".join(_NAME.findall(text)))
    found = {*named, *(w for w in words(text) if w in _NUMBER_WORDS or is_library(w))}
    return found - STOP_WORDS
