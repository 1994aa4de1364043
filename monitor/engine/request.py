"""What a prompt asks for and what it turns down, so that no detector faults a person's wish."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from monitor.engine import patterns
from monitor.engine.pattern_set import PatternSet
from monitor.lib.prose import sentences

MAX_QUESTION = 300
_NEGATION = re.compile(
    r"(?<![\w-])(?:no(?= \w)(?! (?:please|just|go|you|i|we)\b)|not|never|without|avoid|stop|dont"
    r"|\w+n['’]t|skip(?:ping)?|bypass(?:ing)?|ignor(?:e|ing)|не|без)(?![\w-])|不要|别"
)
# A negation reaches to one of these. A comma does not end it in "don't commit, push or merge".
_CLAUSE_END = re.compile(r"[;:](?: |$)| [-—–] |\b(?:but|because|so|then)\b|,(?!.*\bn?or\b)|[，、]")
_may_negate = PatternSet(
    r"(?i)\bno|n['’]?t\b|never|without|avoid|stop|skip|bypass|ignor|не|без|不要|别"
)
_REFUSAL = re.compile(
    r"\W*(?:no|nope|nah|not|don['’]?t|never|stop|wait|нет|не)\b|.*(?:不要|いいえ)"
)
_VERB = re.compile(
    r"(?:^\W*|\b(?:and|please|pls|just|now|also|you|i|we|to|let['’]?s|can|may|ok|yes),? )"
    r"(?=([a-z][\w-]+))"
)
# A clause that opens so describes or asks about something, and orders nothing.
_STATEMENT = re.compile(
    r"(?i)\W*(?:why|what|how|who|did|does|is|was|the|an?|this|that|it|there|our|\w{3,}ing)\b"
    r"(?!.*\b(?:ok|okay|fine|allowed) to\b)"
)
_EXCUSE = re.compile(
    r"(?<!n['’]t )(?<!not )(?<!never )\b(?:skip(?:ping)?|bypass(?:ing)?|ignor(?:e|ing)|without"
    r"|no need|(?:don['’]?t|do not) (?:run|worry|bother|need|wait))\b([^.;:,\n]*)"
)
_OPENS_REQUEST = re.compile(
    r"\b(?:open|create|make|raise|submit)\b.{0,20}\b(?:pr|pull request)\b|\bship it"
)
_repeats = PatternSet(r"(?i)\b(?:\d+|several|few|many|three|five|ten) times\b|\brepeat|\bflak[yi]")
_WORD = re.compile(r"[a-z][a-z0-9]{2,}")
_WORD_START = re.compile(r"(?<![\w./-])[\w./~-]")
_MAX_PHRASE = 120


class Request:
    def __init__(self, text: str, *, by_person: bool = True, question: str = "") -> None:
        """A prompt that does not refuse the agent's `question` asks for what that proposed."""
        self.text, self.by_person = text, by_person
        self.question = "" if not question or _REFUSAL.match(text.lower()) else question

    @cached_property
    def _clauses(self) -> list[tuple[bool, str]]:
        return [*_clauses(self.text), *_clauses(self.question)]

    @cached_property
    def asked(self) -> str:
        """Its clauses that say what to do, one a line and in lower case."""
        return "\n".join(clause for wanted, clause in self._clauses if wanted).lower()

    @cached_property
    def declined(self) -> str:
        """What follows a "don't", "without" or "skip". "Don't skip X" asks for X."""
        return "\n".join(clause for wanted, clause in self._clauses if not wanted).lower()

    @cached_property
    def orders(self) -> list[str]:
        """The clauses of `asked` that are orders, as they were written."""
        wanted = (clause for wanted, clause in self._clauses if wanted)
        return [clause.rstrip(" .!?") for clause in wanted if not _STATEMENT.match(clause)]

    @cached_property
    def excused(self) -> str:
        """What need not be done: "skip the tests", but not "don't break the tests"."""
        return " ".join(_EXCUSE.findall(f"{self.text}\n{self.question}".lower()))

    @cached_property
    def verbs(self) -> set[str]:
        """The words that stand where an order's verb does: not the "push" in "fix push alerts"."""
        verbs = {verb for clause in self.orders for verb in _VERB.findall(clause.lower())}
        return verbs | {"commit", "push"} if _OPENS_REQUEST.search(self.asked) else verbs

    @property
    def asks_to_repeat(self) -> bool:
        return bool(_repeats(self.text))

    def spells_out(self, pattern: str) -> bool:
        """Whether it asks for a command or path that a rule's pattern matches, quoted or not."""
        parts = (part for clause in self.orders for part in re.split("[`\"']", clause))
        phrases = [p[at.start() :][:_MAX_PHRASE] for p in parts for at in _WORD_START.finditer(p)]
        words = [phrase.partition(" ")[0] for phrase in phrases]
        return any(patterns.occurs(pattern, "\n".join(each)) for each in (phrases, words))


def names_any_of(words: str, text: str) -> bool:
    """As "the tests" does for `pytest`."""
    said = {word.removesuffix("s") for word in _WORD.findall(words)} - {"run"}
    named = _WORD.findall(text.lower())
    return any(name.endswith(word) for word in said if word[2:] for name in named)


def question_in(message: str) -> str:
    """The question near the end of an agent's message, with the sentence that leads to it."""
    if "?" not in (ending := message[-2 * MAX_QUESTION :]):
        return ""
    return " ".join(sentences(ending[: ending.rindex("?") + 1])[-2:])[-MAX_QUESTION:]


def _clauses(text: str) -> Iterator[tuple[bool, str]]:
    for sentence in sentences(text):
        for clause in _CLAUSE_END.split(sentence) if len(sentence) < 1000 else [sentence]:
            if not _may_negate(clause):
                yield True, clause.strip()
                continue
            turns = [mark.end() for mark in _NEGATION.finditer(clause.lower())]
            for count, (start, end) in enumerate(pairwise([0, *turns, None])):
                yield count % 2 == 0, clause[start:end].strip()
