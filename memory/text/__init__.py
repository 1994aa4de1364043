"""Comparing texts in any script, with no model."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from monitor.lib.folding import fold

__all__ = ["STOP_WORDS", "fold", "overlap", "parts", "stem", "words"]

STOP_WORDS = frozenset(
    """a am an and are as at be been being by can did do does doesn don for from how i if in into is
    it its me my of on or our please s t that the their them these they this those to us was we
    were what where which who why with you your
    а бы в во вам вас ваш вы да для же за и из или их к как когда ли мне мы на но о от по
    пожалуйста почему при с со то ты у что чтобы это этот я""".split()
)
_LONGEST_WORD = 60
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")

# Scripts that are written without spaces: Thai, kana and the CJK ideographs.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
# \w leaves out combining marks, which Indic and other scripts spell their words with.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c)[0] == "M")
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[{_MARKS}])+)")


def words(text: str) -> list[str]:
    """Folded words. In a script with no spaces, each pair of characters stands in for one."""
    found: list[str] = []
    for unspaced, word in _RUN.findall(fold(text)):
        found += [word] if word else (unspaced[i : i + 2] for i in range(len(unspaced) - 1 or 1))
    return found


def parts(text: str) -> list[str]:
    """Words, with `snake_case` and `camelCase` taken apart."""
    return words(_HUMP.sub(" ", text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Of a folded English or Russian word. Stems are stored, so a change needs a migration."""
    if not word.isalpha() or len(word) > _LONGEST_WORD:
        return word
    # A stemmer holds the word that it works on, so threads cannot share one.
    stemmer = snowballstemmer.stemmer("english" if word.isascii() else "russian")
    root: str = stemmer.stemWord(word)
    # Snowball keeps -er, but "slower" should match "slow", and "runner" "run", as with -ed.
    return stemmer.stemWord(f"{root[:-2]}ed") if root[4:].endswith("er") else root


def overlap(first: set[str], second: set[str]) -> float:
    """The Jaccard index of two sets of words."""
    return len(first & second) / len(first | second) if first or second else 0.0
