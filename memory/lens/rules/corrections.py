"""Tells a person correcting the agent from one who only uses the same words."""

import re
from enum import Enum, auto

from memory.lens.rules.correction_phrases import LANGUAGES
from memory.lens.rules.prose import is_question, sentences, unquoted
from memory.lens.rules.terms import plain

_SENTENCES_READ = 3  # A correction comes first. Further down is usually a pasted log or a task.
_SENTENCE_LENGTH = 400
_CLAUSE_BREAK = re.compile(r"[,;.!?。、…—–~()]+|:(?= |$)| -+ ")
_ORNAMENT = re.compile(r"^\W+|\W+$")


class Verdict(Enum):
    CORRECTION = auto()
    REFUSAL = auto()  # A "no", which is a correction unless it answers a question.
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
_YOU = re.compile(r"\b(?:your?|ты|вы|теб[яе]|тво\w+)\b|[你您]|あなた")


def judge(prompt: str) -> Verdict:
    opening = sentences(prompt)[:_SENTENCES_READ]
    read = [plain(unquoted(each[:_SENTENCE_LENGTH])) for each in opening]
    if _blames(read):
        return Verdict.CORRECTION
    return Verdict.REFUSAL if _refuses(read[:2]) else Verdict.NEITHER


def _refuses(read: list[str]) -> bool:
    """Whether a "no" rejects the work. Friendly uses are too many to list, so these are listed."""
    every = (clause for each in read for clause in _clauses(each))
    clauses = [each for each in every if _NO.match(each) or not _ONLY_LEAD.fullmatch(each)]
    if not clauses or not _NO.match(clauses[0]) or read[0].endswith(f"{clauses[0]}?"):
        return False
    rest = [each for each in clauses if not _NO.fullmatch(each)]
    return not _CONTENT.search(" ".join(read)) and (not rest or any(map(_REDIRECTION.search, rest)))


def _blames(read: list[str]) -> bool:
    is_own_doing = False  # Once people speak of what they did, blame must name the agent.
    for sentence in read:
        if _CONTRAST.match(sentence) and not is_question(sentence):
            return True
        is_own_doing |= bool(_EXCUSE.search(sentence))
        clauses = _clauses(sentence)
        for index, clause in enumerate(clauses):
            if _SUPPOSING.search(clause):
                break
            asked = index == len(clauses) - 1 and is_question(sentence)
            blames = _REPROACH.match(clause) or (not asked and _BLAME.match(clause))
            if blames and (not is_own_doing or _YOU.search(clause)):
                return True
            is_own_doing |= bool(_STORY.search(clause))
    return False


def _clauses(sentence: str) -> list[str]:
    bare = (_ORNAMENT.sub("", clause) for clause in _CLAUSE_BREAK.split(sentence))
    return [clause for clause in bare if clause]
