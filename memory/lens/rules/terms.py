"""The words that carry a text's meaning, in English, Russian, Chinese and Japanese."""

import re

from memory.text import STOP_WORDS, fold, stem, words

NEGATION = re.compile(
    r"\b(?:never|not|no|cannot|\w+n't|dont|avoid\w*|without|stop|refrain|skip|forbidden|refuse|nor"
    r"|neither|none|nothing|nobody|prohibited|banned"
    r"|(?:никогда )?не|никогда|нельзя|без|избега\w+|запрещ\w+)\b"
    r"|(?:永远|绝对|千万|从来?|绝|决)?不(?:要|得|能|可以?|应该?|准|许)?|切勿|请勿|禁止|避免"
    r"|(?<![分区特识类级个告性])别(?!的|人|名)"
    r"|し?ないで(?:ください)?|し?ない(?:こと)?|し?ては(?:いけ|なり|なら)(?:ない|ません)|ません"
    r"|(?<=[るうすく])な(?=[。.!]|$)|避け"
)
# A lesson says the same with or without its emphasis.
_FILLER = STOP_WORDS | frozenset(
    """all also always any but could each ever every first had has have just let make must own
    should so some sure then there up very when whenever while will would carefully complete
    completely entire full fully really simply thoroughly whole все всегда каждый каждым надо нужно
    обязательно""".split()
)
_UNSPACED_FILLER = re.compile(
    "总是|始终|永远|一定要?|务必|必须|应该|每次|为什么|[请要先都再的了吗呢之]"
    "|必ず|常に|いつも|決して|絶対に?|して(?:ください)?|ください|[すし]ること|します|する|[はがをにのでとも]"
    "|(?<=[一-鿿])[ぁ-ん]+"  # The ending of a Japanese verb.
)
_LONGEST_TERM = 60
_SYNONYMS = {
    stem(word): stem(group.partition("/")[0])
    for group in """run/execute change/edit/modify check/verify/confirm/inspect delete/remove
    fix/repair before/prior""".split()
    for word in group.split("/")
}
NOT = "_not_"


def plain(text: str) -> str:
    return fold(text).replace("’", "'").replace("ё", "е")


def in_order(text: str) -> list[str]:
    """The terms as they come, with `NOT` for each negation."""
    bare = _UNSPACED_FILLER.sub(" ", NEGATION.sub(f" {NOT} ", plain(text)))
    stems = (stem(word[:_LONGEST_TERM]) for word in words(bare) if word not in _FILLER)
    return [_SYNONYMS.get(each, each) for each in stems]


def terms(text: str) -> set[str]:
    return set(in_order(text)) - {NOT}
