"""The claims in a file of notes for agents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory.text import words
from monitor.lib import prose

NOTE_FILES = ("claude.md", "agents.md", "memory.md")
_HIDDEN = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->", re.DOTALL)
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")
_IMPORT = re.compile(r"^[ \t]*@.*", re.MULTILINE)
_DOT_BULLET = re.compile(r"^([ \t]*)•", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\]\n]{0,200})\]\(([^)\s]{0,300})\)")
_SECTIONS = {
    "adrs": "architect|decision|design",
    "known_issues": "issue|gotcha|pitfall|bug",
    "tech_debt": "debt|todo",
    "conventions": "convention|style|rule|guideline",
}


class Statement(NamedTuple):
    line: int
    text: str
    section: str


def statements(markdown: str) -> Iterator[Statement]:
    """Each list item, table row and sentence, outside code blocks and comments."""
    for line, piece, heading in _pieces(markdown):
        section = next((name for name, hint in _SECTIONS.items() if re.search(hint, heading)), "")
        text = " ".join(_LINK.sub(_link_text, piece).replace("**", "").split())
        if (len(words(text)) > 2 or "`" in text) and not text.endswith(":"):
            yield Statement(line + 1, text, section)


def _pieces(markdown: str) -> Iterator[tuple[int, str, str]]:
    text = markdown.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = prose.parser().parse(_IMPORT.sub("", _DOT_BULLET.sub(r"\1-", text)))
    heading, cells = "", list[tuple[int, str]]()
    for outer, parent, token in zip(tokens[-1:] + tokens, tokens, tokens[1:], strict=False):
        if token.type == "tr_close" and cells:
            yield cells[0][0], ": ".join(cell for _, cell in cells), heading
            cells = []
        if token.type != "inline" or not token.map:
            continue
        line, block, at = token.map[0], token.content, 0
        if parent.type == "heading_open":
            heading = block.lower()
        elif parent.type == "td_open":
            cells.append((line, block))
        elif outer.type == "list_item_open":
            yield line, _CHECKBOX.sub("", block), heading
        elif parent.type == "paragraph_open":
            for sentence in prose.sentences(unwrapped := block.replace("\n", " ")):
                at = unwrapped.find(sentence, at)
                yield line + block.count("\n", 0, at), sentence, heading


def _link_text(link: re.Match[str]) -> str:
    label, target = link.groups()
    return (
        label
        if "://" in target or target.startswith("#") or target in label
        else f"{label} ({target})"
    )
