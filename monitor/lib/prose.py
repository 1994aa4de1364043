"""Splits text into sentences, and finds the code in Markdown."""

import re
from functools import cache
from io import StringIO
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CODE_SPAN = re.compile(r"```[^`\n]+```|`[^`\n]*`")
# By line, as Markdown would take an answer right under a quotation for more of the quotation.
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
# The first two alternatives step over stops that end no sentence.
_SENTENCE_END = re.compile(
    rf"{CODE_SPAN.pattern}|\b(?:e\.g|i\.e|vs|etc(?=\. [a-z]))\."
    r"""|(?P<end>[.!?][)"'”»*_]*(?=[\s\u3040-\u9fff])|[。！？][。！？!?]*|\n)"""
)


class CodeBlock(NamedTuple):
    language: str  # All that follows the opening fence, in lower case.
    code: str
    lines: range  # From 0, with the fences.

    @property
    def is_closed(self) -> bool:
        return len(self.lines) == len(lines(self.code)) + 2


@cache
def parser() -> "MarkdownIt":
    """Reads blocks only. People and models indent text and use tags without meaning Markdown."""
    from markdown_it import MarkdownIt  # A hook whose text has no code should not wait for this.

    return MarkdownIt().enable("table").disable(["code", "html_block", "inline"])


def code_blocks(markdown: str) -> list[CodeBlock]:
    tokens = parser().parse(markdown) if "```" in markdown or "~~~" in markdown else []
    return [
        CodeBlock(" ".join(token.info.lower().split()), token.content, range(*token.map))
        for token in tokens
        if token.type == "fence" and token.map
    ]


def lines(markdown: str) -> list[str]:
    """With their line ends, and numbered as the parser numbers them."""
    return StringIO(markdown, newline="").readlines()


def without_code_blocks(markdown: str) -> str:
    if not (fenced := {number for block in code_blocks(markdown) for number in block.lines}):
        return markdown
    return "".join("\n" if at in fenced else line for at, line in enumerate(lines(markdown)))


def own_words(markdown: str) -> str:
    """The text without its code blocks and quoted lines."""
    return _QUOTED_LINE.sub("", without_code_blocks(markdown))


def sentences(text: str) -> list[str]:
    """Each with its closing punctuation. A line break also ends one."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found["end"]]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [sentence for piece in pieces if (sentence := piece.strip())]
