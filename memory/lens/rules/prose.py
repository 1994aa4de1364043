"""The sentences that someone wrote themselves: not code, quotations or Cogneti's own words."""

import re

from monitor.engine.text import without_own_text
from monitor.lib import prose

_QUOTED = re.compile(
    r"`[^`\n]*`|\"[^\"\n]*\"|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」|(?<!\w)'[^'\n]*'(?!\w)"
)


def sentences(text: str) -> list[str]:
    return prose.sentences(prose.own_words(without_own_text(text)).replace("**", ""))


def unquoted(sentence: str) -> str:
    return _QUOTED.sub("QUOTE", sentence)


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !！").endswith(("?", "？"))
