"""The sentences that someone wrote themselves: not code, quotations or Cogneti's own words."""

import re

from monitor.engine.text import without_own_text
from monitor.lib import prose

_QUOTED = re.compile(
    r"`[^`\n]*`|\"[^\"\n]*\"|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」|(?<!\w)'[^'\n]*'(?!\w)"
)
_CLAUSE_BREAK = re.compile(r"[,;!?。、，…—–~()\n]+|[.:]+(?= |$)|\.\.+| -+ ")
_ORNAMENT = re.compile(r"^\W+|\W+$")


def sentences(text: str) -> list[str]:
    return prose.sentences(prose.own_words(without_own_text(text)).replace("**", ""))


def clauses(sentence: str) -> list[str]:
    bare = (_ORNAMENT.sub("", clause) for clause in _CLAUSE_BREAK.split(sentence))
    return [clause for clause in bare if clause]


def unquoted(sentence: str) -> str:
    return _QUOTED.sub("QUOTE", sentence)


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !！").endswith(("?", "？"))
