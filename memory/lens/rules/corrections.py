"""Tells a person correcting the agent from one who only uses the same words."""

import re
from enum import Enum, auto

from memory.lens.rules.correction_phrases import LANGUAGES
from memory.lens.rules.prose import clauses, is_question, sentences, unquoted
from memory.lens.rules.terms import plain

_SENTENCES_READ = 3  # A correction comes first. Further down is usually a pasted log or a task.
_SENTENCE_LENGTH = 400


class Verdict(Enum):
    CORRECTION = auto()
    REFUSAL = auto()  # A "no" that answers no question.
    STEERING = auto()  # It changes the course of an agent that was stopped, and blames nothing.
    NEITHER = auto()


def _any_language(part: str) -> str:
    return "|".join(each for language in LANGUAGES for each in getattr(language, part))


_LEAD = rf"(?:(?:{_any_language('lead_ins')}) ?){{0,4}}"
_NO = re.compile(rf"{_LEAD}(?:{_any_language('refusals')})")
_ONLY_LEAD = re.compile(_LEAD)
_REDIRECTION = re.compile(_any_language("redirections"))
_BLAME = re.compile(rf"{_LEAD}(?:{_any_language('blame')})")
_REPROACH = re.compile(rf"{_LEAD}(?:{_any_language('reproaches')})")
_CONTRAST = re.compile(
    rf"{_LEAD}(?:i (?:said|meant|asked for|told you)\b.*\bnot|я (?:просил|сказал|имел).*\bа не)\b"
    r"|我(?:说|要)的是.*不是"
)
_CONTENT = re.compile(_any_language("contentment"))
_SUPPOSING = re.compile(_any_language("suppositions"))
_STORY = re.compile(_any_language("stories"))
_EXCUSE = re.compile(_any_language("excuses"))
_STEERING = re.compile(_any_language("steering"))
_YOU = re.compile(r"\b(?:your?|ты|вы|теб[яе]|тво\w+)\b|[你您]|あなた")


def judge(prompt: str, *, after_stop: bool = False, reply: str = "") -> Verdict:
    """`after_stop` is for the words given with a rejection, or next after it or an interrupt.

    A "no" that answers a question at the end of the agent's `reply` corrects nothing.
    """
    opening = sentences(prompt)[:_SENTENCES_READ]
    read = [plain(unquoted(each[:_SENTENCE_LENGTH])) for each in opening]
    if _blames(read):
        return Verdict.CORRECTION
    if _refuses(read[:2]):
        is_answer = not after_stop and any(map(is_question, sentences(reply)[-2:]))
        return Verdict.NEITHER if is_answer else Verdict.REFUSAL
    return Verdict.STEERING if after_stop and _steers(read) else Verdict.NEITHER


def _steers(read: list[str]) -> bool:
    if _EXCUSE.search(" ".join(read)):
        return False
    return any(_STEERING.search(clause) for sentence in read for clause in clauses(sentence))


def _refuses(read: list[str]) -> bool:
    """Whether a "no" rejects the work. Friendly uses are too many to list, so these are listed."""
    every = (clause for each in read for clause in clauses(each))
    said = [each for each in every if _NO.match(each) or not _ONLY_LEAD.fullmatch(each)]
    if not said or not _NO.match(said[0]) or read[0].endswith(f"{said[0]}?"):
        return False
    rest = [each for each in said if not _NO.fullmatch(each)]
    return not _CONTENT.search(" ".join(read)) and (not rest or any(map(_REDIRECTION.search, rest)))


def _blames(read: list[str]) -> bool:
    is_own_doing = False  # Once people speak of what they did, blame must name the agent.
    for sentence in read:
        if _CONTRAST.match(sentence) and not is_question(sentence):
            return True
        is_own_doing |= bool(_EXCUSE.search(sentence))
        said = clauses(sentence)
        for index, clause in enumerate(said):
            if _SUPPOSING.search(clause):
                break
            asked = index == len(said) - 1 and is_question(sentence)
            blames = _REPROACH.match(clause) or (not asked and _BLAME.match(clause))
            if blames and (not is_own_doing or _YOU.search(clause)):
                return True
            is_own_doing |= bool(_STORY.search(clause))
    return False
