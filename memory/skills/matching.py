"""When two tasks are the same, and when they are close enough to try."""

import re
from hashlib import blake2b

from memory.text import STOP_WORDS, parts, stem, tfidf
from monitor.lib.folding import flatten

WORTH_TRYING = 0.08
# With no tests to run, the text is all the evidence there is.
RELATED = 0.3
SAME_GROUP = 0.6
# What it says about two tasks that they came with the very same tests.
SAME_TESTS = 0.25
_ENOUGH_EVIDENCE = 0.5
# Another name for the function hints at another task.
_ENOUGH_TO_RENAME = 0.9
# The fewest checks that verify a solution for a task with other words, or with the same words.
_CHECKS_IF_REWORDED = 5
_CHECKS_IF_REORDERED = 2

_LITERAL = re.compile(r"""(?<![\w"'])("[^"\n]{1,40}"|'[^'\n]{1,40}'|`[^`\n]+`)(?![\w"'])""")
_POWER = re.compile("(?=[⁰¹²³⁴-⁹])")  # Folding would make 22 of 2².
_CLOSING_STOP = re.compile(r"""(?<=[\w"'`)\]])[.。]$""")
_WORD = re.compile(r"(?<![\w%\\$-])[^\W\d_]+(?!\w)")
_PRINTED = {"yes", "no", "true", "false", "none", "null"}
# Nearly every task has these.
_FILLER = STOP_WORDS | set("def function given python return returns should write".split())


def digest(*texts: str) -> str:
    joined = "".join(f"{len(text)}:{text}" for text in texts)
    return blake2b(joined.encode(), digest_size=16).hexdigest()


def task_digest(task: str) -> str:
    """Spacing, a closing full stop and the case of plain words do not count. All else does."""
    return digest(*_essence(task))


def _essence(task: str) -> list[str]:
    pieces = _LITERAL.split(_CLOSING_STOP.sub("", _POWER.sub("^", task).strip()))
    is_shouted = "".join(pieces[::2]).isupper()

    def folded(found: re.Match[str]) -> str:
        """`MB`, `Mb`, `YES` and the letter `A` are values, which their case tells apart."""
        word, lower = found[0], found[0].casefold()
        before = found.string[max(found.start() - 2, 0) : found.start()]
        is_first = not before.strip("\ufeff ") or before in (". ", "? ", "! ")
        is_word = len(word) > 2 or (lower in STOP_WORDS and (len(word) > 1 or is_shouted))
        is_plain = is_shouted or (word.istitle() and lower not in _PRINTED)
        return lower if (is_word and is_plain) or (is_first and (is_word or lower == "a")) else word

    return [
        part if index % 2 else _WORD.sub(folded, flatten(part)) for index, part in enumerate(pieces)
    ]


def terms(task: str) -> bytes:
    return tfidf.pack(stem(word) for word in parts(task) if word not in _FILLER)


def convinces(*, task: str, solved: str, similarity: float, checks: int, renamed: bool) -> bool:
    """Whether passing `checks` shows that the solution of the task `solved` also solves `task`.

    A wrong solution can pass a few weak tests, and close words may ask for quite another thing.
    """
    if checks < (_CHECKS_IF_REORDERED if _asks(task) == _asks(solved) else _CHECKS_IF_REWORDED):
        return False
    return similarity * checks**2 >= (_ENOUGH_TO_RENAME if renamed else _ENOUGH_EVIDENCE)


def _asks(task: str) -> set[str]:
    """The task's telling words and signs, in any order and form."""
    found = re.findall(r"%?\w+|\S", " ".join(_essence(task)))
    return {stem(each) if each.islower() else each for each in found if each not in _FILLER}
