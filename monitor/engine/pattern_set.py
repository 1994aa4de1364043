"""Tells in one pass which of many patterns occur in a text.

Python's `re` tries a pattern at every position, at some fifty times the cost of RE2, which in turn
has no lookaround. So a set of plain patterns decides which of the exact ones are worth running.
"""

from collections.abc import Sequence

import re2


class PatternSet:
    def __init__(self, *patterns: str) -> None:
        self._set = re2.Set.SearchSet()
        for pattern in patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def __call__(self, text: str) -> Sequence[int]:
        """The positions, in no order, of the patterns that occur."""
        return self._set.Match(text.encode(errors="replace")) or ()
