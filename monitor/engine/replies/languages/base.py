import re
from typing import NamedTuple


class Language(NamedTuple):
    """Its patterns are slow to compile, so that waits until a project's rule asks for them."""

    requests: str
    substance: str

    def asks_to_continue(self, sentence: str) -> bool:
        return bool(re.search(self.requests, sentence)) and not re.search(self.substance, sentence)


def any_of(*patterns: str) -> str:
    return "|".join(patterns)
