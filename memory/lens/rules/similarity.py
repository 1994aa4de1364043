"""Whether two entries say the same, the opposite or neither. In doubt they stay apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

from memory.lens.rules.prose import clauses
from memory.lens.rules.terms import NEGATION, NOT, in_order, plain, terms
from memory.text import overlap, words

Item = TypeVar("Item")

RELATED = 0.5  # Texts that overlap less are not worth comparing.
_OPPOSED = 0.6
_EXTENDED = 0.65
_OPPOSED_IF_REWORDED = 0.8
_LEAST_SHARED = 3
_MOST_ADDED = 4  # Any more is a second lesson, which a merge would keep out of the lens.
# A text that has one of these does not repeat a text that lacks it.
_QUALIFIERS = frozenset(
    """only unless except until rarely seldom sometimes hardly last bad wrong mistake harmful risky
    dangerous unsafe useless pointless unnecessary optional false myth только кроме редко иногда
    вредно опасно ошибка 除非 除了 偶尔 有害 危险 危険 以外 from up down out or""".split()
)

# Numbers, flags, paths and operators, in which one character matters.
_TOKEN = re.compile(r"[\w./+#-]+|[<>!=]=+|[<>]", re.ASCII)
_LITERAL = re.compile(r"^--?\w|\d|\w[_./]\w|\w[+#]|[<>=]")
# The two sides of these cannot change places.
_PIVOT = re.compile(
    r"\b(?:before|after|over|than|instead|not|never|to|into|then|перед|после|вместо|не)\b"
    r"|[前后後]|而不是|ではなく"
)
_CONJUNCTION = re.compile(r"\b(?:but|and|но|а)\b")
_INSTEAD = re.compile(r"\b(?:instead of|rather than|вместо)\b")
# A clause that forbids, as against one that reports: "the tests do not pass".
_FORBIDDING = re.compile(
    r"\s*(?:(?:please|so|just|also|you|we|should|must|i said|i told you|let's) )*"
    r"(?:don'?t|do not|not|never|no more|stop|quit|avoid|(?:should|must)n't|(?:никогда )?не)\b"
    r"(?! forget)|.*(?:不要|别|禁止|ないで)"
)
# Sharing one of these does not show what a correction is about.
_COMMON = terms("use run add change get put set keep try go work file code thing do используй 使用")
_OPPOSITES = [
    (terms(one), terms(other))
    for one, _, other in (
        pair.partition("/")
        for pair in """before/after enable/disable allow/deny allow/forbid allow/block add/remove
        include/exclude increase/decrease more/less more/fewer keep/delete keep/remove true/false
        accept/reject safe/unsafe trust/distrust small/large short/long fast/slow high/low
        often/rarely good/bad safe/dangerous required/optional
        перед/после до/после включай/выключай включай/отключай больше/меньше
        启用/禁用 开启/关闭 有効/無効""".split()
    )
]
_OPPOSITE_SIGNS = [("前", "后"), ("前", "後"), (" on ", " off ")]


class Relation(Enum):
    SAME = auto()
    OPPOSITE = auto()
    UNRELATED = auto()


class ComparableText:
    def __init__(self, text: str) -> None:
        self.text = plain(text)
        self.sequence = in_order(text)
        self.terms = set(self.sequence) - {NOT}
        self.negations = self.sequence.count(NOT)

    @cached_property
    def literals(self) -> list[str]:
        return [each.rstrip(".") for each in _TOKEN.findall(self.text) if _LITERAL.search(each)]

    @cached_property
    def sides(self) -> list[tuple[set[str], set[str]]]:
        """Terms before and after a word such as "before", then terms affirmed and terms negated."""
        left, right = map(terms, [*_PIVOT.split(self.text, maxsplit=1), ""][:2])
        urged: set[str] = set()
        denied: set[str] = set()
        for clause in map(in_order, clauses(_CONJUNCTION.sub(",", self.text))):
            (denied if NOT in clause else urged).update(set(clause) - {NOT})
        return [(left - right, right - left), (urged - denied, denied - urged)]

    def relation(self, other: "ComparableText") -> Relation:
        if self.text == other.text:
            return Relation.SAME
        shared = overlap(self.terms, other.terms)
        if shared < RELATED or self.literals != other.literals:
            return Relation.UNRELATED
        replaced = bool(self.terms - other.terms and other.terms - self.terms)
        negated = abs(self.negations - other.negations)
        if self._contradicts(other):
            return Relation.UNRELATED if negated % 2 else Relation.OPPOSITE
        if negated:
            # "Use uv" and "never use pip" agree.
            opposed = negated % 2 and shared >= (_OPPOSED_IF_REWORDED if replaced else _OPPOSED)
            return Relation.OPPOSITE if opposed else Relation.UNRELATED
        # However long the texts are, one replaced word can change what they mean.
        same = not replaced and shared >= _EXTENDED and self._restates(other)
        return Relation.SAME if same else Relation.UNRELATED

    def _restates(self, other: "ComparableText") -> bool:
        added = self.terms ^ other.terms
        if added and len(self.terms & other.terms) < _LEAST_SHARED:
            return False
        differing = set(words(self.text)) ^ set(words(other.text))
        if len(added) > _MOST_ADDED or differing & _QUALIFIERS:
            return False
        mine, theirs = (
            " ".join(dict.fromkeys(term for term in each.sequence if term not in added))
            for each in (self, other)
        )
        # The same order, though a closing clause may move to the front.
        return f" {mine} " in f" {theirs} {theirs} "

    def _contradicts(self, other: "ComparableText") -> bool:
        for mine, theirs in zip(self.sides, other.sides, strict=True):
            if mine[0] & theirs[1] and mine[1] & theirs[0]:
                return True
        return self._has_opposite_in(other) or other._has_opposite_in(self)

    def _has_opposite_in(self, other: "ComparableText") -> bool:
        mine, theirs = self.terms - other.terms, other.terms - self.terms
        own_text, their_text = f"{self.text} ", f"{other.text} "
        return any(one <= mine and two <= theirs for one, two in _OPPOSITES) or any(
            one in own_text and two not in own_text and two in their_text and one not in their_text
            for one, two in _OPPOSITE_SIGNS
        )


def opposites(texts: Mapping[Item, str], new: Collection[Item]) -> Iterator[tuple[Item, Item]]:
    """The pairs that contradict each other, of which at least one is `new`."""
    comparables = {
        item: ComparableText(texts[item]) for item in sorted(texts, key=new.__contains__)
    }
    uses = Counter(term for comparable in comparables.values() for term in comparable.terms)
    earlier: defaultdict[str, set[Item]] = defaultdict(set)
    for item, comparable in comparables.items():
        # Texts that share half of their terms share one from the rarer half of each.
        rare = sorted(comparable.terms, key=lambda term: (uses[term], term))[
            : len(comparable.terms) // 2 + 1
        ]
        for other in set().union(*(earlier[term] for term in rare)) if item in new else ():
            if comparable.relation(comparables[other]) is Relation.OPPOSITE:
                yield item, other
        for term in rare:
            earlier[term].add(item)


def _clauses(text: str) -> list[str]:
    return clauses(_CONJUNCTION.sub(",", _INSTEAD.sub(", not", plain(text))))


def denied(prompt: str) -> set[str]:
    """What a prompt tells the agent not to do or use: "yarn", of "don't use yarn for this"."""
    forbidding = filter(_FORBIDDING.match, _clauses(prompt))
    objects = (
        re.split(r" (?:for|in|to|on|when|with|until|before) ", each)[0] for each in forbidding
    )
    return {term for each in objects for term in terms(each)} - _COMMON


def urged(entry: str) -> set[str]:
    return {term for each in _clauses(entry) if not NEGATION.search(each) for term in terms(each)}


def blames(correction: str, entry: str, domain: str) -> bool:
    """Whether a correction is about an entry, and does not merely say what the entry says."""
    forbidden, own = denied(correction), terms(entry)
    if forbidden & urged(entry):
        return True
    agrees = forbidden & (own - urged(entry))
    return not agrees and bool(touches(terms(correction), own, domain))


def touches(prompt: set[str], entry: set[str], domain: str) -> int:
    """How many terms a prompt shares with an entry, or 0 if so few could be a coincidence."""
    shared = len(prompt & entry)
    if domain and (named := terms(domain)) and named <= prompt:
        shared += 2
    return shared if shared >= max(min(len(entry), 2), min(len(entry) / 5, 5)) else 0
