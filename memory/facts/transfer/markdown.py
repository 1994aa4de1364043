"""The claims in a file of notes for agents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory.facts.prose.lexicon import is_negative
from memory.text import words
from monitor.lib import prose

_HIDDEN = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->", re.DOTALL)
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")
_IMPORT = re.compile(r"^[ \t]*@.*", re.MULTILINE)
_DOT_BULLET = re.compile(r"^([ \t]*)•", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\]\n]{0,200})\]\(([^)\s]{0,300})\)")
_LEADS_IN = re.compile(r"[:：][*_]*$|^\*\*.*\*\*$")
_SECTIONS = {
    "adrs": "architect|decision|design",
    "known_issues": "issue|gotcha|pitfall|bug",
    "tech_debt": "debt|todo",
    "conventions": "convention|style|rule|guideline",
}


# These tell an agent what to do. Code can neither bear that out nor refute it.
_ORDERS = """add always apply ask assume avoid be bump call check choose commit confirm consider
create delete do document don't edit ensure explain favor fix flag focus follow format give handle
implement include install invoke keep leave let make mark never note prefer push put read refer
reference remember remove report respect reuse review run see set skip start stop suggest test treat
try update use validate verify wait warn wrap write"""
_RULE = re.compile(
    r"\b(?:must|should|shall|do not|don't|make sure|be sure|not allowed|forbidden|prohibited)\b"
    r"|(?:^[^\w`]*|[.:;!] | [-—–] |^(?:if|when|before|after|for|to|in)\b[^,]*, )(?:please |only )?"
    rf"(?:{'|'.join(_ORDERS.split())})(?=$|[ ,])(?! (?:is|are|was|has|of|\w+ (?:is|are))\b)"
    r"|^[❌🚫✅]",
    re.IGNORECASE,
)
_OVER_RULES = re.compile(
    r"(?i)\b(?:must|should|always|never|avoid|do not|don't|don'ts|not to|anti-?patterns?|forbidden"
    r"|prohibited|checklist)\b|^\W*do\W*$|[❌🚫]"
)
_DESCRIBES = re.compile(r"(?i)\b(?:we|they|\w{3,}s) (?:do not|don't)\b")


class Statement(NamedTuple):
    line: int
    text: str
    section: str
    source: str  # The lines of its paragraph, item or row.


class _Piece(NamedTuple):
    line: int
    text: str
    source: str
    heading: str
    lead_in: str  # What introduces its list, or the head of its table.


def statements(markdown: str) -> Iterator[Statement]:
    """Each list item, table row and sentence, outside code blocks and comments, but no rule."""
    for line, piece, source, heading, lead_in in _pieces(markdown):
        section = next((name for name, hint in _SECTIONS.items() if re.search(hint, heading)), "")
        text, lead_in = _plain(piece), _plain(lead_in)
        # "We do not use:" is part of what each item says.
        denial = next(filter(is_negative, (lead_in.rstrip(":："), _plain(heading))), "")
        is_claim = (denial or len(words(text)) > 2 or "`" in text) and not text.endswith(":")
        if is_claim and not (_says(_RULE, text) or _says(_OVER_RULES, f"{heading}\n{lead_in}")):
            yield Statement(line + 1, f"{denial}: {text}" if denial else text, section, source)


def _says(pattern: re.Pattern[str], text: str) -> bool:
    own = _DESCRIBES.sub("", prose.CODE_SPAN.sub("`_`", text).replace("’", "'"))
    return any(map(pattern.search, own.split("\n")))


def _plain(text: str) -> str:
    return " ".join(_LINK.sub(_link_text, text).replace("**", "").split())


def _pieces(markdown: str) -> Iterator[_Piece]:
    text = markdown.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = prose.parser().parse(_IMPORT.sub("", _DOT_BULLET.sub(r"\1-", text)))
    lines, cells = text.split("\n"), list[str]()
    heading, last, head, line, source = "", "", "", 0, ""
    lead_ins: list[str] = []
    for outer, parent, token in zip(tokens[-1:] + tokens, tokens, tokens[1:], strict=False):
        if token.type.endswith("_list_open"):
            lead_ins.append(last if _LEADS_IN.search(last) else "".join(lead_ins[-1:]))
        elif token.type.endswith("_list_close"):
            del lead_ins[-1:]
            last = ""
        elif token.type == "tr_close" and cells:
            yield _Piece(line, ": ".join(cells), source, heading, head)
            cells = []
        elif token.type == "table_close":
            head = ""
        if token.type != "inline" or not token.map:
            continue
        line, block, at = token.map[0], token.content, 0
        source, last = "\n".join(lines[slice(*token.map)]), "".join(prose.sentences(block)[-1:])
        if parent.type == "heading_open":
            heading, last = block.lower(), ""
        elif parent.type == "th_open":
            head += f" {block}" if _OVER_RULES.search(block) else ""
        elif parent.type == "td_open":
            cells.append(block)
        elif outer.type == "list_item_open":
            yield _Piece(line, _CHECKBOX.sub("", block), source, heading, "".join(lead_ins[-1:]))
        elif parent.type == "paragraph_open":
            for sentence in prose.sentences(unwrapped := block.replace("\n", " ")):
                at = unwrapped.find(sentence, at)
                yield _Piece(line + block.count("\n", 0, at), sentence, source, heading, "")


def _link_text(link: re.Match[str]) -> str:
    label, target = link.groups()
    return (
        label
        if "://" in target or target.startswith("#") or target in label
        else f"{label} ({target})"
    )
