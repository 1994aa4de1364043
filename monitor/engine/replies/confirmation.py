"""Tells "shall I continue?" from a real question about the task."""

import re
import unicodedata

from monitor.engine.replies.languages import LANGUAGES
from monitor.engine.text import without_own_text
from monitor.lib.prose import own_words, sentences

_TAIL = 2000
_SENTENCE_LENGTH = 300
# A question within quotation marks is being talked about. A single word is one to reply with.
_QUOTED_QUESTION = re.compile(r'["“«「『`][^"“”«»「」『』`\n]{0,200}[?か吗][^\w\n]{0,8}?["”»」』`]')
_DECORATION = str.maketrans("’ё", "'е", '*_`"“”«»「」『』')


def confirmation_request(reply: str) -> str:
    """The sentence near the reply's end that asks for leave to go on, or else nothing."""
    prose = own_words(without_own_text(reply))[-_TAIL:]
    prose = _QUOTED_QUESTION.sub("…", unicodedata.normalize("NFKC", prose))
    for written in reversed(sentences(prose)):
        sentence = written[-_SENTENCE_LENGTH:].strip()
        words = " ".join(sentence.lower().translate(_DECORATION).split())
        if any(language.asks_to_continue(words) for language in LANGUAGES):
            return sentence
    return ""
