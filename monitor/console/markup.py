"""Anyone's Markdown, code and edits as HTML that links to nothing and loads nothing."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

CONTEXT_LINES = 3
# Names in fences, and files' extensions. Pygments has many more, but a lexer that is slow on odd
# text would hold up the whole server, so an agent may choose only among these.
_LEXERS = {
    alias: names.split()[0]
    for names in (
        "bash sh shell zsh",
        "css",
        "diff patch",
        "go golang",
        "javascript js mjs cjs",
        "json jsonc jsonl",
        "jsx",
        "kotlin kt",
        "python py pyi",
        "ruby rb",
        "rust rs",
        "sql",
        "swift",
        "toml",
        "tsx",
        "typescript ts mts",
        "yaml yml",
    )
    for alias in names.split()
}
_SPANS = HtmlFormatter(nowrap=True, classprefix="t-")
_PATCH_HEADS = ("*** ", "--- ", "+++ ", "@@", "diff ")


class Line(NamedTuple):
    kind: str  # added, removed, kept or heading
    html: SafeString


def code(text: str, language: str = "") -> SafeString:
    if name := _LEXERS.get(language.lower()):
        return SafeString(highlight(text, _lexer(name), _SPANS).removesuffix("\n"))
    return escape(text)


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name, stripnl=False)


_MARKDOWN = MarkdownIt(
    "js-default", {"breaks": True, "highlight": lambda text, language, _: code(text, language)}
).disable(["link", "image", "autolink", "reference"])


def markdown(text: str) -> SafeString:
    """Tags, links and images stay as they were typed."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):  # They rank below the page's own.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def diff(before: str, after: str, path: str) -> Iterator[Line]:
    old, new, language = before.splitlines(), after.splitlines(), path.rpartition(".")[2]
    old_html, new_html = (code("\n".join([*each, ""]), language).split("\n") for each in (old, new))
    for number, hunk in enumerate(SequenceMatcher(a=old, b=new).get_grouped_opcodes(CONTEXT_LINES)):
        if number:
            yield Line("heading", SafeString("⋯"))
        for change, old_start, old_end, new_start, new_end in hunk:
            if change != "equal":
                yield from (Line("removed", SafeString(x)) for x in old_html[old_start:old_end])
            kind = "kept" if change == "equal" else "added"
            yield from (Line(kind, SafeString(x)) for x in new_html[new_start:new_end])


def patch(text: str) -> Iterator[Line]:
    """A unified diff, or Codex's form of one."""
    for line in text.splitlines():
        if line.startswith(_PATCH_HEADS) or line[:1] not in "+- ":
            yield Line("heading", escape(line))
        else:
            yield Line({"+": "added", "-": "removed"}.get(line[:1], "kept"), escape(line[1:]))
