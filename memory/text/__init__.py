"""Comparing texts in any script, with no model."""

import re
import unicodedata

from monitor.folding import fold

__all__ = ["fold", "overlap", "words"]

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


def overlap(first: set[str], second: set[str]) -> float:
    """The Jaccard index of two sets of words."""
    return len(first & second) / len(first | second) if first or second else 0.0
