"""Whether a person's prompt asks for the protocol again."""

import re
from collections.abc import Sequence

from monitor.engine.text import without_own_text
from monitor.lib.prose import CODE_SPAN, sentences, without_code_blocks
from monitor.protocol.spec import DEFAULT_TRIGGERS

_FILLERS = frozenset(
    "please pls now ok okay hey so just again first and then a do time to continue".split()
)
_LOSS = (
    r"(?:compress|compact|reset|reload|clear|wip|truncat|summari[sz]|los[set]|refresh|restor"
    r"|trimm|shorten|dropp|forg[eo]t|overflow|gone|full|cut|stale|fill|re-?read|rebuil[dt])[a-z]*"
)
_OWN = r"(?:your|its|the|this|our|my|agent's|own|whole|entire|current|earlier|previous|some|all|of)"
_MIND = r"(?:context(?: window)?|protocol|instructions|(?:conversation|chat)(?: history)?)"
_YOURS = r"your (?:own )?(?:context(?: window)?|memory|rules|instructions|history|protocol)"
# After "context" comes a verb or a pause, where "context manager" and "context.py" go on.
_BOUNDARY = (
    r"(?=\s*(?:$|[,;:()—–]|- |(?:and|then|so|but|before|after|now|please|first|again|because|as|if"
    r"|when|is|was|were|has|have|had|got|gets|may|might|must|seems|looks|just|will|keeps|since"
    rf"|earlier|here|there|from|a (?:minute|moment|while)|{_LOSS})\b))"
)
_AUXILIARIES = (
    r"(?:(?:is|was|were|has|have|had|got|gets|been|being|may|might|must|seems?|looks|to|be|just"
    r"|probably|getting|nearly|almost|already|recently|likely|get) ){0,5}"
)
_LEAD = (
    r"(?:^|[,;:(—–] ?|- |\b(?:that|think|like|seems|since|because|as|if|when|after|and|but|so"
    r"|was|has|did|is|fyi|note|guess|believe) )"
)
# "Add a button to reset the conversation" describes a product, and "time to" or "you to" does not.
_NO_FEATURE = r"(?:(?<! to )|(?<=you to )|(?<=need to )|(?<=time to )|(?<=have to ))"
_ABOUT_ITSELF = re.compile(
    "|".join(
        (
            rf"\b{_YOURS}{_BOUNDARY}",
            rf"\b{_NO_FEATURE}{_LOSS} (?:{_OWN} ){{0,4}}{_MIND}{_BOUNDARY}",
            rf"{_LEAD}(?:{_OWN} ){{0,3}}{_MIND} {_AUXILIARIES}{_LOSS}{_BOUNDARY}",
            rf"\b(?:out of|low on|(?:hit|reached) (?:the|your)) context(?: limit)?{_BOUNDARY}",
            rf"{_LEAD}(?:please )?reload (?:the )?rules{_BOUNDARY}",
            r"\byou(?:'ve|'re)? (?:(?:were|are|have|got|been|just|may) ){1,3}"
            rf"(?:reset|compressed){_BOUNDARY}",
        )
    )
)


def asks_for_reload(prompt: str, triggers: Sequence[str]) -> bool:
    """A project's own word always counts. The defaults are everyday words, and need more."""
    text = CODE_SPAN.sub("code", without_code_blocks(without_own_text(prompt)))
    text = text.casefold().replace("’", "'").strip('"\n ')
    words = {trigger.casefold() for trigger in triggers}
    if any(_has(text, word) for word in words.difference(DEFAULT_TRIGGERS)):
        return True
    if _says_only(text, words):
        return True
    return any(
        any(_has(sentence, word) for word in words)
        and (_says_only(sentence, words & {"reload"}) or _ABOUT_ITSELF.search(sentence))
        for sentence in (" ".join(each.rstrip(".!?").split()) for each in sentences(text))
    )


def _says_only(text: str, words: set[str]) -> bool:
    said = set(re.findall(r"\w+", text)) - _FILLERS
    return bool(said) and said <= words


def _has(text: str, word: str) -> bool:
    # Chinese and Japanese put no spaces between words.
    letter = r"[^\W\u3040-\u9fff]"
    edges = ("", "") if re.search("[\u3040-\u9fff]", word) else (f"(?<!{letter})", f"(?!{letter})")
    return re.search(re.escape(word).join(edges), text) is not None
